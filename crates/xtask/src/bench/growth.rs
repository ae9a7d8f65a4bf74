//! What ten times the input costs, for the shapes that make careless code quadratic.

use std::fs::{self, File};
use std::io::{BufWriter, Write};

use anyhow::Result;

use super::timing::{Cost, FOLDER, PTXFIX, with_statuses};

struct Shape {
    name: &'static str,
    /// How many parts the smaller input has.
    count: usize,
    first: &'static str,
    part: fn(usize) -> String,
    /// What stands between the parts and the second run of parts, which is as long.
    middle: &'static str,
    second_part: fn(usize) -> String,
    last: &'static str,
    /// Each part is a file of its own.
    is_split: bool,
    flags: &'static [&'static str],
    /// How ptxfix exits.
    status: i32,
}

const PLAIN: Shape = Shape {
    name: "",
    count: 30_000,
    first: "",
    part: colliding,
    middle: "",
    second_part: |_| String::new(),
    last: "",
    is_split: false,
    flags: &[],
    status: 0,
};
const HEADER: &str = ".version 7.8\n.target sm_80\n.address_size 64\n";
const IN_FUNCTION: Shape = Shape {
    first: "declare float @sinf(float)\ndefine void @f(float %x) {\n",
    last: "ret void\n}\n",
    ..PLAIN
};

const SHAPES: [Shape; 15] = [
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
    Shape {
        name: "atomics along a chain of pointers",
        count: 10_000,
        first: "define ptx_kernel void @k(ptr %p0) {\n%own = alloca i32\n",
        part: |index| {
            let next = index + 1;
            format!(
                "%p{next} = getelementptr i8, ptr %p{index}, i32 4\n%v{index} = atomicrmw add ptr %p{next}, i32 1 monotonic\n"
            )
        },
        ..IN_FUNCTION
    },
    Shape {
        name: "comparisons of `i1`",
        first: "define void @f(i1 %a, i1 %b) {\n",
        part: |index| format!("%v{index} = icmp ult i1 %a, %b\n"),
        ..IN_FUNCTION
    },
    Shape {
        name: "a kernel's parameters of `i24`",
        count: 10_000,
        first: "define ptx_kernel void @k(ptr %out",
        part: |index| format!(", i24 %a{index}"),
        middle: ") {\n",
        second_part: |index| format!("store i24 %a{index}, ptr %out\n"),
        // They take more bytes than a kernel's parameters may.
        status: 1,
        ..IN_FUNCTION
    },
    Shape {
        name: "relative lookup tables",
        count: 5000,
        first: "@s = private constant i8 0\ndeclare ptr @llvm.load.relative.i32(ptr, i32)\n",
        part: |index| {
            let offset = format!("sub (i64 ptrtoint (ptr @s to i64), i64 ptrtoint (ptr @t{index} to i64))");
            format!("@t{index} = private constant [1 x i32] [i32 trunc (i64 {offset} to i32)]\n")
        },
        middle: "define void @f(i32 %x) {\n",
        second_part: |index| format!("%v{index} = call ptr @llvm.load.relative.i32(ptr @t{index}, i32 %x)\n"),
        ..IN_FUNCTION
    },
    Shape {
        name: "kernels above a chain of calls with shared memory",
        count: 5000,
        first: ".version 7.8\n.target sm_80\n.address_size 64\n.func f0() { ret; }\n",
        part: |index| {
            format!(
                ".shared .b8 s{index}[64];\n.func f{}() {{ st.shared.u8 [s{index}], 0; call f{index}; }}\n",
                index + 1
            )
        },
        second_part: |index| format!(".entry k{index}() {{ call f{index}; }}\n"),
        status: 1,
        ..PLAIN
    },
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
            let (parts, fixed) = (|part| (start..start + per_file).map(part), |text: &str| [text.to_owned()]);
            let above = fixed(self.first).into_iter().chain(parts(self.part)).chain(fixed(self.middle));
            for piece in above.chain(parts(self.second_part)).chain(fixed(self.last)) {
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
        with_statuses(&[&small, &large], &[self.status; 2], 3)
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
