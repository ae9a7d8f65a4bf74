//! What ten times the input costs, for the shapes that make a careless scanner quadratic.

use std::fs;

use anyhow::Result;

use super::timing::{FOLDER, PTXFIX, side_by_side};

const SIZES: [usize; 2] = [30_000, 300_000];
const HEADER: &str = ".version 7.8\n.target sm_80\n.address_size 64\n";

/// A name of its own for each index. All of them clean to the same one.
fn colliding(index: usize) -> String {
    format!(
        "a{}",
        (0..7)
            .map(|place| ['.', '@', '-', '+', '!', '#', '^'][index / 7usize.pow(place) % 7])
            .collect::<String>()
    )
}

/// What it is called, what comes first, each of the repeated parts, and what comes last.
type Shape = (&'static str, &'static str, fn(usize) -> String, &'static str);

const FUNCTION: &str = "declare float @sinf(float)\ndefine void @f(float %x) {\n";
const SHAPES: [Shape; 6] = [
    ("colliding names in IR", "", |index| format!("@\"{}\" = global i8 0\n", colliding(index)), ""),
    ("colliding names in PTX", HEADER, |index| format!(".global .u8 {};\n", colliding(index)), ""),
    ("sibling blocks", ".entry k() {\n", |_| "{ .reg .pred p; L: @p bra L; }\n".to_owned(), "}\n"),
    (
        "copies of inline asm",
        FUNCTION,
        |_| "call void asm \"{ .reg .b32 t; mov.b32 t, 1; }\", \"\"()\n".to_owned(),
        "ret void\n}\n",
    ),
    ("math calls", FUNCTION, |index| format!("%v{index} = call float @sinf(float %x)\n"), "ret void\n}\n"),
    (
        "late declarations",
        HEADER,
        |index| format!(".func f{index}() {{ st.global.u8 [v{index}], 0; }}\n.global .u8 v{index};\n"),
        "",
    ),
];

pub fn run() -> Result<()> {
    println!("\n| Shape | {} | {} | Ratio | Ratio on one line |\n|---|--:|--:|--:|--:|", SIZES[0], SIZES[1]);
    for (name, first, part, last) in SHAPES {
        let time = |line_end: &str| -> Result<(f64, f64)> {
            let [small, large] = SIZES.map(|size| format!("{FOLDER}/{size}"));
            for (path, size) in [&small, &large].into_iter().zip(SIZES) {
                fs::write(
                    path,
                    format!("{first}{}{last}", (0..size).map(part).collect::<String>())
                        .replace('\n', line_end),
                )?;
            }
            let costs = side_by_side(&[&[PTXFIX, &small], &[PTXFIX, &large]], 3)?;
            Ok((costs[0].milliseconds, costs[1].milliseconds))
        };
        let ((small, large), on_one_line) = (time("\n")?, time(" ")?);
        println!(
            "| {name} | {small:.0} ms | {large:.0} ms | {:.1} | {:.1} |",
            large / small,
            on_one_line.1 / on_one_line.0
        );
    }
    Ok(())
}
