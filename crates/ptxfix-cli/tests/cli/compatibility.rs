//! What release 72b3b49 promised. Later ones may add to these lists, and take nothing away.

use ptxfix::{Language, Libdevice, Options, Provider, Severity, SymbolKind};
use serde_json::{Value, json};

use crate::shell::{HEADER, PTXAS, Shell};

const RULES: &str = "alias ambiguous-name atomic-ordering bare-register broken-declaration cyclic-initializer
    debug-target double-percent duplicate-name dynamic-alloca exported-rename file-directive
    generated-name global-constructor hidden-symbol host-triple illegal-name inexact-frem joined-modules
    kernel-misuse late-declaration libdevice-math link-libdevice lone-dollar memory-call
    parenthesized-name pasted-text printf-call prototype-conflict ptx-version repeated-header
    shared-initializer silent-capture stack-protector stale-name stray-bytes stray-semicolon
    thread-local undeclared-name unknown-intrinsic unresolved-extern unsupported-construct
    unsupported-math unsynced-warp wide-arithmetic";

const MODULE: &str = "@a.b = global float 0.0
define void @f(float %x) {
  %y = call float @llvm.exp.f32(float %x)
  store float %y, ptr @a.b
  ret void
}
";

#[test]
fn every_rule_id_is_explained_and_can_be_skipped() {
    let shell = Shell::with(&[("k.ll", MODULE)]);
    let ids = Vec::from_iter(RULES.split_whitespace());
    assert_eq!(ids.len(), 45);
    ids.iter().for_each(|id| assert!(shell.expect(&format!("ptxfix explain {id}"), 0, "").out.contains(id)));
    assert_eq!(shell.expect(&format!("ptxfix k.ll --skip {}", ids.join(",")), 0, "").out, MODULE);
}

#[test]
fn every_flag_is_taken() {
    let shell =
        Shell::with(&[("bin/ptxas", PTXAS), ("k.ptx", &HEADER.replace("7.8", "7.0")), ("libdevice.bc", "")]);
    let repair =
        "--llvm 14 --cuda 12.9 --minimal --relocatable --retarget --skip alias --skip stale-name --libdevice";
    for line in [
        "--version",
        "--help",
        "- < k.ptx",
        "k.ptx -o out",
        "k.ptx --output out --report r.json --sarif r.sarif --rename-map map.json",
        "k.ptx k.ptx --in-place",
        "k.ptx --diff",
        "k.ptx --check",
        &format!("k.ptx --language ptx {repair} auto"),
        &format!("k.ptx {repair} always"),
        "--language ir < /dev/null",
        "explain",
        "ptxas -arch=sm_75 k.ptx",
        &format!(
            "verify k.ptx --llc sh --ptxas bin/ptxas --libdevice-path libdevice.bc --arch sm_75 {repair} never"
        ),
    ] {
        assert!(!shell.expect(&format!("ptxfix {line}"), 0, "").err.contains("try '--help'"), "{line}");
    }
    for name in ["bash", "zsh", "fish", "elvish", "powershell"] {
        assert!(shell.expect(&format!("ptxfix completions {name}"), 0, "").out.contains("ptxfix"));
    }
}

/// Whether a value has all of another's fields. A string that ends in `…` stands for any that starts so.
fn has_all(found: &Value, promised: &Value) -> bool {
    match promised {
        Value::Object(fields) => {
            fields.iter().all(|(name, value)| found.get(name).is_some_and(|own| has_all(own, value)))
        }
        Value::Array(rows) => rows.iter().enumerate().all(|(index, row)| has_all(&found[index], row)),
        Value::String(text) if let Some(start) = text.strip_suffix('…') => {
            found.as_str().is_some_and(|own| own.starts_with(start))
        }
        _ => found == promised,
    }
}

#[test]
fn the_report_has_every_field() {
    let shell = Shell::with(&[("k.ll", MODULE)]);
    shell.expect("ptxfix k.ll --report r.json", 0, "To link with libdevice");
    let promised = json!({"schema": 1, "files": [{
        "path": "k.ll",
        "language": "llvm-ir",
        "renames": [{"from": "a.b", "to": "a_$_b", "kind": "variable", "exported": true, "line": 1, "uses": 1, "reason": "…"}],
        "substitutions": [{"from": "llvm.exp.f32", "to": "__nv_expf", "line": 3, "calls": 1, "signature": "float (float)",
            "wrapper": null, "note": "…"}],
        "external_calls": [{"name": "__nv_expf", "provider": "libdevice", "line": 3, "calls": 1}],
        "diagnostics": [{"rule": "illegal-name", "severity": "error", "fixed": true, "line": 1, "column": 1,
            "end_line": 1, "end_column": 5, "message": "…", "help": "…"}],
        "needs_libdevice": true,
        "next_steps": ["ptxfix k.ll --arch sm_80 --link …"],
    }]});
    assert!(has_all(&shell.json("r.json"), &promised), "{}", shell.read("r.json"));
}

#[test]
fn the_reports_words_keep_their_spelling() {
    use SymbolKind::*;
    let words = json!([
        [Language::LlvmIr, Language::Ptx],
        [Severity::Error, Severity::Warning, Severity::Note],
        [Provider::Native, Provider::Libdevice, Provider::CudaRuntime, Provider::Unresolved],
        [Variable, Function, Kernel, Alias, Register, Parameter, Label],
    ]);
    let promised = json!([
        ["llvm-ir", "ptx"],
        ["error", "warning", "note"],
        ["native", "libdevice", "cuda-runtime", "unresolved"],
        ["variable", "function", "kernel", "alias", "register", "parameter", "label"],
    ]);
    assert_eq!(words, promised);
}

#[test]
fn a_program_on_the_rust_api_still_works() -> Result<(), Box<dyn std::error::Error>> {
    let mut options = Options::default();
    (options.language, options.llvm) = (Some(Language::LlvmIr), Some(ptxfix::LlvmVersion::try_from(19)?));
    (options.cuda, options.libdevice) = (Some("12.9".parse::<ptxfix::CudaVersion>()?), Libdevice::Never);
    (options.minimal, options.relocatable, options.retarget, options.keep_wrapping) =
        (true, true, true, true);
    options.skip = vec!["alias".to_owned()];
    let outcome: ptxfix::Outcome<'_> = ptxfix::fix(MODULE.as_bytes(), &options)?;

    let (report, mut written): (&ptxfix::Report, _) = (outcome.report(), Vec::new());
    outcome.write_text(&mut written)?;
    assert!(outcome.is_changed() && report.has_errors() && written == outcome.text());
    assert!(outcome.patch("k.ll").starts_with(b"--- a/k.ll\n") && written.len() < ptxfix::MAX_INPUT);
    assert_eq!(report.renames[0].to, "a_$_b");
    Ok(())
}
