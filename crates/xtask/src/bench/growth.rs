//! What ten times the input costs, for the shapes that make careless code quadratic.

use std::fs::{self, File};
use std::io::{BufWriter, Write};

use anyhow::Result;

use super::timing::{Cost, FOLDER, PTXFIX, side_by_side};

struct Shape {
    name: &'static str,
    /// How many parts the smaller input has.
    count: usize,
    first: &'static str,
    part: fn(usize) -> String,
    last: &'static str,
    /// Each part is a file of its own.
    is_split: bool,
    flags: &'static [&'static str],
}

const PLAIN: Shape =
    Shape { name: "", count: 30_000, first: "", part: colliding, last: "", is_split: false, flags: &[] };
const HEADER: &str = ".version 7.8\n.target sm_80\n.address_size 64\n";
const IN_FUNCTION: Shape = Shape {
    first: "declare float @sinf(float)\ndefine void @f(float %x) {\n",
    last: "ret void\n}\n",
    ..PLAIN
};

const SHAPES: [Shape; 10] = [
    Shape {
        name: "colliding names in IR",
        part: |index| format!("@\"{}\" = global i8 0\n", colliding(index)),
        ..PLAIN
    },
    Shape {
        name: "colliding names in PTX",
        first: HEADER,
        part: |index| format!(".global .u8 {};\n", colliding(index)),
        ..PLAIN
    },
    Shape {
        name: "sibling blocks",
        first: ".entry k() {\n",
        part: |_| "{ .reg .pred p; L: @p bra L; }\n".to_owned(),
        last: "}\n",
        ..PLAIN
    },
    Shape {
        name: "copies of inline asm",
        part: |_| "call void asm \"{ .reg .b32 t; mov.b32 t, 1; }\", \"\"()\n".to_owned(),
        ..IN_FUNCTION
    },
    Shape {
        name: "math calls",
        part: |index| format!("%v{index} = call float @sinf(float %x)\n"),
        ..IN_FUNCTION
    },
    Shape {
        name: "late declarations",
        first: HEADER,
        part: |index| format!(".func f{index}() {{ st.global.u8 [v{index}], 0; }}\n.global .u8 v{index};\n"),
        ..PLAIN
    },
    Shape {
        name: "files with 20 exported renames",
        count: 100,
        part: |file| (0..20).map(|index| format!("@v.{file}.{index} = global i8 0\n")).collect(),
        is_split: true,
        ..PLAIN
    },
    Shape {
        name: "aliases of one function",
        count: 15_000,
        part: |index| format!("@a{index} = internal alias void (), ptr @f\n"),
        last: "define void @f() {\nret void\n}\n",
        ..PLAIN
    },
    Shape {
        name: "renamed functions, with `--sarif`",
        count: 5000,
        part: |index| {
            format!(
                "define void @some.function.{index}(ptr %p) {{\n  store i32 {index}, ptr %p, align 4\n  ret void\n}}\n"
            )
        },
        flags: &["--sarif", "-"],
        ..PLAIN
    },
    Shape { name: "vector widths", count: 100, part: |index| exponential(index + 1), ..PLAIN },
];

/// A name of its own for each index. All of them clean to the same one.
fn colliding(index: usize) -> String {
    let sign = |place| ['.', '@', '-', '+', '!', '#', '^'][index / 7usize.pow(place) % 7];
    format!("a{}", String::from_iter((0..7).map(sign)))
}

fn exponential(lanes: usize) -> String {
    let of = format!("<{lanes} x float>");
    format!(
        "define {of} @f{lanes}({of} %x) {{\n%y = call {of} @llvm.exp.v{lanes}f32({of} %x)\nret {of} %y\n}}\n"
    )
}

impl Shape {
    /// Writes an input with so many parts, and gives the command that repairs it.
    fn command(&self, count: usize, line_end: &str) -> Result<Vec<String>> {
        let per_file = if self.is_split { 1 } else { count };
        let mut words = Vec::from_iter([PTXFIX].iter().chain(self.flags).map(|&word| word.to_owned()));
        for start in (0..count).step_by(per_file) {
            let path = words.push_mut(format!("{FOLDER}/shapes/{count}-{start}"));
            // Piece by piece, since a child's peak memory starts at its parent's.
            let mut file = BufWriter::new(File::create(path)?);
            let parts = (start..start + per_file).map(self.part);
            for piece in [self.first.to_owned()].into_iter().chain(parts).chain([self.last.to_owned()]) {
                file.write_all(piece.replace('\n', line_end).as_bytes())?;
            }
            file.flush()?;
        }
        Ok(words)
    }

    fn costs(&self, line_end: &str) -> Result<Vec<Cost>> {
        let commands = [self.command(self.count, line_end)?, self.command(10 * self.count, line_end)?];
        let [small, large] =
            commands.each_ref().map(|words| Vec::from_iter(words.iter().map(String::as_str)));
        side_by_side(&[&small, &large], 3)
    }
}

pub fn run() -> Result<()> {
    fs::create_dir_all(format!("{FOLDER}/shapes"))?;
    println!("\n| Shape | Count | Cost | Cost of ten times as many | Ratio | Ratio on one line |");
    println!("|---|--:|--:|--:|--:|--:|");
    let shown = |cost: &Cost| format!("{:.0} ms, {} MB", cost.milliseconds, cost.peak_bytes / 1_000_000);
    let ratio = |costs: &[Cost]| costs[1].milliseconds / costs[0].milliseconds;
    for shape @ Shape { name, count, .. } in &SHAPES {
        let (costs, on_one_line) = (shape.costs("\n")?, shape.costs(" ")?);
        let (small, large) = (shown(&costs[0]), shown(&costs[1]));
        println!(
            "| {name} | {count} | {small} | {large} | {:.1} | {:.1} |",
            ratio(&costs),
            ratio(&on_one_line)
        );
    }
    Ok(())
}
