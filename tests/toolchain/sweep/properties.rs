//! Every attribute and annotation in LLVM's guide to NVPTX, and the attributes that decide a parameter's place.

use std::collections::BTreeSet;

use regex::Regex;

use super::{Backend, Goal};
use crate::judge::{check_all, require};
use crate::support::TRIPLE;

/// What the host and other modules see of some PTX: its directives, the layout of its parameters, and whether a
/// parameter is copied.
fn interface(ptx: &str) -> BTreeSet<String> {
    let directive = Regex::new(
        r"\.(maxntid|reqntid|minnctapersm|maxnreg|maxclusterrank|reqnctapercluster|explicitcluster|blocksareclusters)[ \d,]*\d?|\.align \d+ \.b8 (\w+_param_\d|func_retval0|_ ?\[)|cvta\.param|\.local \.align|\.entry \w+|\.attribute\(\.managed\)|\.(tex|surf|sampler)ref \w+|\.ftz",
    )
    .unwrap();
    let unit = Regex::new(r"(, 1)+$").unwrap();
    directive.find_iter(ptx).map(|found| unit.replace(found.as_str().trim(), "").into_owned()).collect()
}

/// Each module, with the first llc that has to keep it and whether libNVVM has to. The others may report an error.
fn cases() -> Vec<(String, u32, bool)> {
    let kernel = |attributes: &str| format!("define ptx_kernel void @k() {attributes} {{\n  ret void\n}}\n");
    let annotated = |subject: &str, pairs: &str| {
        format!("!nvvm.annotations = !{{!0}}\n!0 = !{{ptr {subject}, {pairs}}}\n")
    };
    let mut cases = Vec::new();
    for (attributes, first, is_in_libnvvm) in [
        (r#""nvvm.maxntid"="64,2" "nvvm.minctasm"="3""#, 14, true),
        (r#""nvvm.maxntid"="0x40, 2, 2""#, 14, true),
        (r#""nvvm.reqntid"="32,1,2" "nvvm.maxnreg"="40""#, 14, true),
        (r#""nvvm.maxclusterrank"="4""#, 18, true),
        (r#""nvvm.cluster_dim"="2,1,2""#, 20, true),
        (r#""nvvm.cluster_dim"="0,0,0""#, 20, true),
        (r#""nvvm.blocksareclusters" "nvvm.reqntid"="32,1,1" "nvvm.cluster_dim"="2,1,1""#, 22, false),
    ] {
        cases.push((kernel(attributes), first, is_in_libnvvm));
        cases.push((kernel("#0") + &format!("attributes #0 = {{ {attributes} }}\n"), first, is_in_libnvvm));
    }
    for (pairs, first) in [
        (r#"!"maxntidx", i32 64, !"maxntidy", i32 2, !"minctasm", i32 3"#, 14),
        (r#"!"reqntidx", i32 32, !"maxnreg", i32 40"#, 14),
        (r#"!"maxclusterrank", i32 4"#, 18),
        (r#"!"cluster_max_blocks", i32 4"#, 18),
        (r#"!"cluster_dim_x", i32 2, !"cluster_dim_y", i32 2"#, 20),
    ] {
        cases.push((kernel("") + &annotated("@k", pairs), first, true));
    }
    cases.push((
        "define void @k() {\n  ret void\n}\n".to_owned() + &annotated("@k", r#"!"kernel", i32 1"#),
        14,
        true,
    ));
    for kind in ["managed", "texture", "surface"] {
        let variable = "@v = addrspace(1) global i64 0\n".to_owned()
            + &annotated("addrspace(1) @v", &format!("!\"{kind}\", i32 1"));
        cases.push((variable, 14, true));
    }

    let prefetch = |attribute: &str| {
        format!(
            "define ptx_kernel void @k(i32 %n, ptr byval([16 x i64]) align 64 {attribute} %map) {{\n  \
             call void asm sideeffect \"prefetch.tensormap [$0];\", \"l,~{{memory}}\"(ptr %map)\n  ret void\n}}\n"
        )
    };
    cases.push((prefetch("\"nvvm.grid_constant\""), 19, true));
    cases.push((prefetch("") + &annotated("@k", r#"!"grid_constant", !{i32 2}"#), 19, true));

    let taking = |parameter: &str, body: &str| {
        format!(
            "%s = type {{ i32, i32 }}\ndefine ptx_kernel void @k(i32 %a, {parameter}) {{\n  {body}\n  ret void\n}}\n"
        )
    };
    cases.extend([
        (taking("%s alignstack(16) %v", ""), 19, true),
        (taking("%s alignstack(4) %v", ""), 14, true),
        (taking("<2 x i32> alignstack(32) %v", ""), 19, true),
        (taking("ptr byval(%s) align 4 alignstack(16) %v", ""), 14, true),
        (taking("ptr byval(%s) align 32 %v", ""), 14, true),
        (taking("%s %v", "") + &annotated("@k", r#"!"align", i32 131088"#), 19, true),
        (
            taking("%s %v", "call void @f(%s alignstack(16) %v)") + "declare void @f(%s alignstack(16))\n",
            19,
            true,
        ),
        (taking("%s %v", "%r = call alignstack(32) %s @f()") + "declare alignstack(32) %s @f()\n", 14, true),
        (taking("ptr %f", "%r = call alignstack(32) %s %f()"), 14, true),
    ]);
    for mode in ["denormal-fp-math", "denormal-fp-math-f32"] {
        let body = "%b = fmul float %a, %a\n  store float %b, ptr %p\n  ret void";
        cases.push((format!("define ptx_kernel void @k(ptr %p, float %a) \"{mode}\"=\"preserve-sign,preserve-sign\" {{\n  {body}\n}}\n"), 14, true));
    }
    cases
}

#[test]
fn each_property_reaches_the_ptx_or_is_an_error() {
    let mut goals = Goal::older("sm_90");
    goals.extend([14, 15].map(|release| Goal { backend: Backend::Llc(release), gpu: "sm_80" }));
    goals.extend([Goal { backend: Backend::Libnvvm, gpu: "sm_100" }, Goal::newest("sm_90")]);
    check_all(&cases(), |(rest, first, is_in_libnvvm)| {
        let module = format!("{TRIPLE}{rest}");
        let expected = interface(&Goal::newest("sm_90").compile(&module)?);
        require(!expected.is_empty(), format!("nothing to compare in {module}"))?;
        goals.iter().try_for_each(|goal| {
            let has_to_keep =
                if let Backend::Llc(release) = goal.backend { release >= *first } else { *is_in_libnvvm };
            let found = goal
                .convert(&module, "--minimal")
                .map(|converted| goal.compile(&converted).map(|ptx| interface(&ptx)));
            let is_right = if has_to_keep { found == Ok(Ok(expected.clone())) } else { found.is_err() };
            require(is_right, format!("{goal:?}: {found:?}, where llc 22 has {expected:?}, for\n{rest}"))
        })
    });
}
