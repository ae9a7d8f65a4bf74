//! What the core tests and the toolchain tests share.
#![allow(dead_code)] // Each test binary uses its own part.

pub mod declarations;
pub mod rejections;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ptxfix::{Diagnostic, Job, Language, Libdevice, Library, Options, Report, Severity};

pub const TRIPLE: &str = "target triple = \"nvptx64-nvidia-cuda\"\n";
pub const HOST: &str = "target triple = \"x86_64-unknown-linux-gnu\"\n";
pub const HEADER: &str = ".version 7.8\n.target sm_75\n.address_size 64\n";

/// Reads flags as the command line spells them.
pub fn options(flags: &str) -> Options {
    let mut options = Options::default();
    let mut words = flags.split([' ', '=']).filter(|word| !word.is_empty());
    while let Some(flag) = words.next() {
        let mut value = || words.next().unwrap();
        match flag {
            "--minimal" => options.minimal = true,
            "--nvvm" => options.nvvm = true,
            "--relocatable" => options.relocatable = true,
            "--retarget" => options.retarget = true,
            "--in-place" => options.keep_wrapping = true,
            "--llvm" => options.llvm = Some(value().parse().unwrap()),
            "--cuda" => options.cuda = Some(value().parse().unwrap()),
            "--arch" => options.arch = Some(value().parse().unwrap()),
            "--allow" => options.allow.push(value().to_owned()),
            "--kernel" => options.kernel.push(value().to_owned()),
            "--skip" => options.skip.push(value().to_owned()),
            "--language" => {
                options.language = Some(if value() == "ir" { Language::LlvmIr } else { Language::Ptx })
            }
            "--libdevice" => {
                options.libdevice = if value() == "always" { Libdevice::Always } else { Libdevice::Never }
            }
            unknown => panic!("unknown flag {unknown}"),
        }
    }
    options
}

pub struct Fixed {
    pub bytes: Vec<u8>,
    pub text: String,
    pub report: Report,
}

impl Fixed {
    /// The errors and warnings that remain. Most samples have no kernel, and need none.
    pub fn problems(&self) -> Vec<&Diagnostic> {
        self.report
            .diagnostics
            .iter()
            .filter(|found| !found.fixed && found.severity != Severity::Note && found.rule != "no-kernel")
            .collect()
    }

    pub fn problem_rules(&self) -> Vec<&str> {
        self.problems().iter().map(|found| found.rule).collect()
    }

    pub fn renames(&self) -> Vec<(&str, &str)> {
        self.report.renames.iter().map(|row| (&row.from[..], &row.to[..])).collect()
    }

    pub fn substitutions(&self) -> Vec<(&str, &str)> {
        self.report.substitutions.iter().map(|row| (&row.from[..], &row.to[..])).collect()
    }

    #[track_caller]
    pub fn assert_has(&self, parts: &[&str]) {
        for part in parts {
            assert!(self.text.contains(part), "no {part:?} in:\n{}", self.text);
        }
    }
}

/// The caller's own bytes, which the edits refer to. UTF-16 is converted first.
fn decoded(input: &[u8]) -> Vec<u8> {
    let units = input.as_chunks::<2>().0.iter().skip(1).copied();
    match input {
        [0xFF, 0xFE, ..] => String::from_utf16_lossy(&Vec::from_iter(units.map(u16::from_le_bytes))).into(),
        [0xFE, 0xFF, ..] => String::from_utf16_lossy(&Vec::from_iter(units.map(u16::from_be_bytes))).into(),
        _ => input.to_vec(),
    }
}

fn count_syntax_errors(report: &Report) -> usize {
    report.diagnostics.iter().filter(|found| found.rule == "syntax-error").count()
}

/// Repairs, and checks what must hold for every input.
#[track_caller]
pub fn fix(input: impl AsRef<[u8]>, flags: &str) -> Fixed {
    fix_with(input, flags, &[])
}

pub fn library(name: &str, input: impl AsRef<[u8]>) -> Arc<Library> {
    Arc::new(Library::new(name, input.as_ref()).unwrap())
}

/// [`fix`] with some libraries to link.
#[track_caller]
pub fn fix_with(input: impl AsRef<[u8]>, flags: &str, libraries: &[Arc<Library>]) -> Fixed {
    let mut job = Job::new(options(flags));
    job.libraries = libraries.to_vec();
    let outcome = job.fix(input.as_ref()).unwrap();
    let (source, bytes) = (decoded(input.as_ref()), outcome.text());
    let (mut old, mut new) = (0, 0);
    for mark in outcome.marks() {
        assert!(source[old..mark.old.start] == bytes[new..mark.new.start], "bytes outside the edits changed");
        (old, new) = (mark.old.end, mark.new.end);
    }
    assert!(source[old..] == bytes[new..], "bytes after the edits changed");

    let is_repaired = outcome.report().diagnostics.iter().any(|found| found.fixed);
    assert!(is_repaired || bytes == source, "an edit belongs to no finding");

    let text = String::from_utf8_lossy(&bytes).into_owned();
    job.options.language = Some(outcome.report().language);
    // Without the text around it, garbage may be taken for a binary file.
    let again = job.fix(&bytes[..]);
    if let Ok(again) = &again {
        let [before, after] = [outcome.report(), again.report()].map(count_syntax_errors);
        assert!(after <= before, "with {flags:?}, a fix adds a syntax error to\n{text:.1500}");
    }
    let again = again.map(|again| again.text());
    let again = again
        .or_else(|error| if error.to_string().contains("binary") { Ok(bytes.clone()) } else { Err(error) })
        .unwrap();
    if again != bytes {
        let again = String::from_utf8_lossy(&again);
        let same = text.lines().zip(again.lines()).take_while(|(one, other)| one == other).count();
        let [first, second] =
            [&text[..], &again].map(|text| Vec::from_iter(text.lines().skip(same).take(4)).join("\n"));
        panic!(
            "with {flags:?}, a second run changes line {} of\n{text:.1500}\nfrom\n{first}\nto\n{second}",
            same + 1
        );
    }
    Fixed { bytes, text, report: outcome.report().clone() }
}

/// The options for arbitrary input. One set makes a kernel of the first function that the input defines.
pub fn option_sets(input: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(input);
    let header = text.split_once("define").and_then(|(_, rest)| rest.split_once('@'));
    let name = header.and_then(|(_, rest)| rest.split(['(', ' ', '=', '"']).find(|word| !word.is_empty()));
    let kernel = format!("--kernel {}", name.unwrap_or("k"));
    let sets = [
        "",
        "--minimal --relocatable",
        "--llvm 14 --cuda 11.0",
        "--llvm 22 --libdevice always --retarget",
        "--nvvm",
        "--allow all",
        &kernel,
        &format!("{kernel} --allow all --retarget --llvm 14"),
        &format!("{kernel} --allow all --retarget --nvvm"),
    ];
    sets.map(str::to_owned).into()
}

/// The fuzz targets call this. The input's length picks the options.
pub fn check_any(input: &[u8], language: &str) {
    let sets = option_sets(input);
    check_with(input, language, &sets[input.len() % sets.len()]);
}

/// Checks what must hold for any bytes at all.
pub fn check_with(input: &[u8], language: &str, flags: &str) {
    let flags = format!("--language {language} {flags}");
    if let Ok(outcome) = ptxfix::fix(input, &options(&flags)) {
        assert!(outcome.is_changed() || outcome.patch("k").is_empty());
        let mut renames = fix(input, &flags).report.renames;
        renames.retain(|row| row.exported);
        let mut old_names = std::collections::HashMap::new();
        for row in &renames {
            assert_eq!(*old_names.entry(&row.to).or_insert(&row.from), &row.from, "two symbols got one name");
        }
    }
}

/// A PTX module with one kernel, which has a pointer in `%a` and the spare registers `%v` and `%p`.
pub fn kernel(globals: &str, body: &str) -> String {
    format!(
        "{HEADER}{globals}\n.visible .entry k(.param .u64 out)\n{{\n.reg .b64 %a;\n.reg .b32 %v;\n.reg .pred %p;\nld.param.u64 %a, [out];\n{body}\nst.global.u32 [%a], %v;\nret;\n}}\n"
    )
}

/// One row of `cases/cases.tsv`, which `cases/README.md` explains.
pub struct Case {
    pub path: PathBuf,
    pub expect: String,
    pub llvm: Option<u32>,
    pub ptxas: u32,
    pub ptxas_flags: String,
    pub mention: String,
    /// For ptxfix.
    pub flags: String,
}

impl Case {
    pub fn input(&self) -> Vec<u8> {
        std::fs::read(&self.path).unwrap()
    }

    pub fn reference(&self) -> Vec<u8> {
        std::fs::read(self.path.with_extension(format!("good.{}", self.path.extension().unwrap().display())))
            .unwrap()
    }
}

pub fn cases() -> Vec<Case> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let table = std::fs::read_to_string(folder.join("cases.tsv")).unwrap();
    let case = |row: &str| {
        let [file, expect, llvm, ptxas, ptxas_flags, more, mention, _] =
            row.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("bad row: {row}")
        };
        let mut flags = format!(
            "--cuda {} {}",
            if ptxas == "12" { "12.9" } else { "13.5" },
            if more == "-" { "" } else { more }
        );
        if llvm != "-" {
            flags += &format!(" --llvm {llvm}");
        }
        if ptxas_flags.split(' ').any(|flag| flag == "-c") {
            flags += " --relocatable";
        }
        let (expect, ptxas_flags, mention) = (expect.to_owned(), ptxas_flags.to_owned(), mention.to_owned());
        Case {
            path: folder.join(file),
            expect,
            llvm: llvm.parse().ok(),
            ptxas: ptxas.parse().unwrap(),
            ptxas_flags,
            mention,
            flags,
        }
    };
    table.lines().skip(1).map(case).collect()
}

/// Splits a file at each line `= id`. Gives what stands before the first, and each id with its text.
pub fn log_samples(file: &str) -> (&str, Vec<(&str, &str)>) {
    let mut parts = file.split("\n= ");
    (parts.next().unwrap(), parts.map(|part| part.split_once('\n').unwrap()).collect())
}

/// Requires a meaning, a cause and a fix for each message, in one screen.
pub fn require_whole(answer: &ptxfix::Answer) -> Result<(), String> {
    let text = answer.to_string();
    let has_all = |error: &ptxfix::Explanation| {
        !error.meaning.is_empty() && !error.causes.is_empty() && !error.fixes.is_empty()
    };
    let fits = text.lines().count() <= 43 && text.lines().all(|line| line.chars().count() <= 100);
    if answer.known && answer.errors.iter().all(has_all) && fits { Ok(()) } else { Err(text) }
}
