//! The stand-in in front of the real ptxas, and under real compilers.

use crate::judge::{Bench, check_all, home, require};

const HEADER: &str = ".version 7.8\n.target sm_80\n.address_size 64\n";

#[test]
fn clang_with_debug_info_succeeds_through_the_stand_in() {
    let source = r#"#define __global__ __attribute__((global))
extern "C" __attribute__((device)) int vprintf(const char *, void *);
extern "C" __global__ void name() { vprintf(__func__, 0); }
"#;
    let bench = Bench::new();
    let compile = |ptxas: &str| {
        bench.run(&format!(
            "PTXFIX_PTXAS=ptxas-12 clang-16 -x cuda -g -c --cuda-device-only --cuda-gpu-arch=sm_80 -nocudainc -nocudalib \
             -Xclang -target-feature -Xclang +ptx75 --ptxas-path=\"$(command -v {ptxas})\" k.cu -o k.cubin"
        ))
    };
    bench.write("k.cu", source);
    let complaint = compile("ptxas-12").unwrap_err();
    assert!(complaint.contains("Parsing error near '.name'"), "{complaint}");
    compile("ptxfix-ptxas").unwrap();
    assert!(bench.run("nvdisasm -c k.cubin").unwrap().contains(".text.name"));
}

#[test]
fn ptxas_blames_the_lines_of_the_users_file() {
    // The two declarations move up, so each fault has another line in the copy.
    let module = format!(
        "{HEADER}.entry k() {{
  .reg .b64 %a;
  mov.u64 %a, late.one;
  mov.u64 %a, late.two;
  add.u64 %a, %a;
}}
.global .u32 late.one;
.global .align 3 .u32 late.two;
.entry last() {{ bra nowhere; }}
"
    );
    check_all(&[(12, "k.ptx"), (13, "k.ptx"), (13, "- < k.ptx")], |(ptxas, input)| {
        let run = format!(
            "PTXFIX_PTXAS=ptxas-{ptxas} ptxfix-ptxas -arch=sm_80 {input} 2>&1 | grep ^ptxas | cut -d ';' -f 1"
        );
        let printed = Bench::new().write("k.ptx", &module).run(&run)?;
        let name = if *input == "k.ptx" { "k.ptx" } else { "<stdin>" };
        let mut places = Vec::from_iter(
            printed.lines().filter_map(|line| line.strip_prefix(&format!("ptxas-{ptxas} {name}, line "))),
        );
        places.sort_unstable();
        places.dedup();
        require(places == ["11", "12", "8"] && !printed.contains('/'), printed.clone())
    });
}

#[test]
fn a_renamed_entry_is_built_alike_in_each_run() {
    let module = format!("{HEADER}.file 1 \"k.cu\"\n.visible .entry k.x() {{\n.loc 1 2 3\nret;\n}}\n");
    let trials = ["-lineinfo", "-lineinfo -c", "-g"].map(|flags| [(12, flags), (13, flags)]);
    check_all(trials.as_flattened(), |(ptxas, flags)| {
        let build = format!(
            "PTXFIX_RENAME_EXPORTED=1 PTXFIX_PTXAS=ptxas-{ptxas} ptxfix-ptxas -arch=sm_80 {flags} -e k.x k.ptx -o out"
        );
        let run = format!("{build} && mv out first && {build} && cmp first out && nvdisasm -c out");
        let listing = Bench::new().write("k.ptx", &module).run(&run)?;
        require(listing.contains(".text.k_$_x"), listing)
    });
}

#[test]
fn the_documented_recipe_puts_it_under_triton() {
    let mut blocks = include_str!("../../docs/command-line.md")
        .split("```sh\n")
        .skip(1)
        .filter_map(|rest| rest.split("```").next());
    let recipe = blocks.find(|block| block.contains("TRITON_PTXAS_PATH")).unwrap();
    check_all(&[80, 90, 100], |gpu| {
        let bench = Bench::new();
        bench.write("train.py", include_str!("sources/dotted.py"));
        let settings = format!(
            "export PYTHONPATH='{}' TRITON_CACHE_DIR=cache GPU={gpu}",
            home().join("triton").display()
        );
        let complaint = bench.run(&format!("{settings}; ! python3 train.py 2>&1"))?;
        require(complaint.contains("Parsing error near '.1'"), complaint)?;
        let listing = bench.run(&format!("set -e; {settings}\n{recipe}\nnvdisasm -c out.cubin"))?;
        require(listing.contains(".text.copy"), listing)
    });
}
