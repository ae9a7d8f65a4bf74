//! The tables that were measured once still agree with the tools.

use regex::Regex;

use crate::judge::{Bench, Toolchain, check_all, require};
use crate::support::{HEADER, TRIPLE, fix};

#[test]
fn every_libdevice_function_is_known_by_its_signature() {
    let library = Bench::new().run("llvm-dis-14 $LIBDEVICE -o -").unwrap();
    let definition = Regex::new(r"(?m)^define (?:zeroext )?(\S+) @(__nv_\w+)\((.*)\)").unwrap();
    let (mut declarations, mut calls, mut count) = (String::new(), String::new(), 0);
    for (_, [result, name, parameters]) in definition.captures_iter(&library).map(|found| found.extract()) {
        let types: Vec<&str> =
            parameters.split(", ").map(|parameter| parameter.split(' ').next().unwrap()).collect();
        declarations += &format!("declare {result} @{name}({})\n", types.join(", "));
        calls += &format!("  call {result} @{name}({} undef)\n", types.join(" undef, "));
        count += 1;
    }
    let fixed = fix(format!("{TRIPLE}{declarations}define void @all() {{\n{calls}  ret void\n}}\n"), "");
    assert_eq!(fixed.problem_rules(), [""; 0]);
    assert_eq!(
        fixed
            .report
            .external_calls
            .iter()
            .filter(|call| call.provider == ptxfix::Provider::Libdevice)
            .count(),
        count
    );
    assert_eq!(
        count,
        include_str!("../../crates/ptxfix/src/toolchain/math/libdevice.txt")
            .lines()
            .map(|line| line.split(": ").last().unwrap().split(' ').count())
            .sum::<usize>()
    );
}

#[test]
fn a_name_is_renamed_exactly_where_ptxas_refuses_it() {
    let special = Regex::new(r#""(%\w+)""#).unwrap();
    let listed = special
        .captures_iter(include_str!("../../crates/ptxfix/src/toolchain/special.rs"))
        .map(|found| found.extract::<1>().1[0]);
    let others = "_ $ % 1a a%b WARP_SZ function_name inlined_at A7 A0 A8 %pm0 %pm7_64 %pm8 %envreg0 %envreg31 %envreg32 __ $$ _$_ %_ %1 $1 %r1 add generic tid";
    check_all(&listed.chain(others.split(' ')).collect::<Vec<_>>(), |name| {
        let text = format!("{HEADER}.global .u32 {name};\n");
        let (fixed, tools) = (fix(&text, "--minimal"), Toolchain { ptxas: 13, ..Toolchain::ptx() });
        require(
            tools.assemble(text.as_bytes()).is_ok() == (fixed.text == text),
            format!("ptxas disagrees about {name}"),
        )?;
        tools.assemble(&fixed.bytes).map(drop)
    });
}
