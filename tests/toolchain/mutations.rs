//! Small random changes to a module. Most are of a kind that can leave it valid.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// SplitMix64, whose neighbouring seeds give unrelated numbers.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E3779B97F4A7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58476D1CE4E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D049BB133111EB);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        (!items.is_empty()).then(|| items[self.below(items.len())].clone())
    }
}

/// What the mutations need to know of a language.
pub struct Grammar {
    /// Matches a comment, a string, a word or a sign.
    token: Regex,
    /// Its first group is a name that the module declares.
    declaration: Regex,
    /// Matches the start of a line that holds an instruction.
    instruction: Regex,
    line_comment: &'static str,
    /// Every name starts with `%` or `@`.
    has_sigils: bool,
    /// Names that look like something else, or like what a repair would make.
    awkward_names: &'static str,
    /// What can stand before an instruction. `NAME` is to be filled in.
    insertions: &'static [&'static str],
    spellings: fn(u64) -> [String; 4],
}

pub static PTX: LazyLock<Grammar> = LazyLock::new(|| Grammar {
    token: Regex::new(r#"//.*|/\*(?s:.*?)\*/|"[^"\n]*"|[%.]?[\w$]+|\S"#).unwrap(),
    declaration: Regex::new(
        r"(?:\.(?:[bsuf]\d+|pred|entry|func)|\)|\n)\s*(%?[A-Za-z_$][\w$]*)\s*[;,:(\[<=)]",
    )
    .unwrap(),
    instruction: Regex::new(r"(?m)^\s*(?:@\S+\s+)?(?:[a-z]+\.[a-z]|ret;|bra\s)").unwrap(),
    line_comment: "//",
    has_sigils: false,
    awkward_names: "error warning note ret mov add call exit if generic tid x b0 sm_80 debug param0 retval0 \
                    a_$_b _$_ $ $1 __ %r %r1 %r_x %r_1 %rd1 %tid %laneid %clock %1 WARP_SZ inlined_at define",
    insertions: &[
        "error:",
        "NAME:",
        "bra NAME;\nNAME:",
        ".reg .b32 NAME;",
        "{ .reg .b32 NAME; mov.u32 NAME, %tid.x; }",
        "{ .reg .b64 NAME<3>; }",
        "{ .local .b8 NAME[4]; }",
        ".pragma \"nounroll\";",
        "# 12 \"k.ptx\"",
    ],
    spellings: |n| [format!("{n:#x}"), format!("0{n:o}"), format!("{n}U"), format!("({n} + 1 - 1)")],
});

pub static IR: LazyLock<Grammar> = LazyLock::new(|| Grammar {
    token: Regex::new(r#";.*|"[^"\n]*"|[%@!#]?[\w$.]+|\S"#).unwrap(),
    declaration: Regex::new(r"(?m)(?:^\s*|^define[^@\n]*)([%@][\w$.]+)(?: =|\()").unwrap(),
    instruction: Regex::new(r"(?m)^[ \t]+(?:%\S+ =|store|ret|br|call)\s").unwrap(),
    line_comment: ";",
    has_sigils: true,
    awkward_names: "error warning define x a.b a_$_b a-b .str $ _ \"a;b\" \"v<int>\" \"\\41\" \"é\" \"1st\" \
                    ret param0 retval0 k_param_0 WARP_SZ sinf printf",
    insertions: &[
        "br label %error\nerror:",
        "br label %NAME\nNAME:",
        "%NAME = add i32 1, 2",
        "call void asm sideeffect \"// error: a.b\", \"\"()",
        "call void asm sideeffect \"{ .reg .b32 t; mov.u32 t, %clock; }\", \"\"()",
    ],
    spellings: |n| [format!("u0x{n:X}"), format!("0{n}"), format!("-{n}"), format!("{}", n / 2)],
});

/// What a careless reader would take for code, for a log, or for the wrapping of a paste.
const REMARKS: [&str; 12] = [
    "error: expected ';'",
    "ptxas fatal   : Ptx assembly aborted due to errors",
    ".version 1.0 .target sm_10",
    "target triple = \"x86_64-linux-gnu\"",
    "define void @a.b() {",
    ".reg .b32 a.b;",
    "```",
    "~~~~~",
    "an open \" quote",
    "} ) ]",
    "&lt;b&gt; \\n",
    "*** IR Dump After it ***",
];

pub struct Mutator<'a> {
    pub text: String,
    pub grammar: &'a Grammar,
    pub random: Random,
}

impl Mutator<'_> {
    /// Makes one change. Gives nothing where the module has no place for the one that was drawn.
    pub fn mutate(&mut self) -> Option<()> {
        match self.random.below(16) {
            0 => self.drop_or_double_token(),
            1 => self.replace_token(),
            2 | 3 => self.move_line(),
            4 | 5 => self.respace(),
            6 | 7 => self.comment(),
            8 => self.respell_number(),
            9..=11 => self.rename(),
            12..=14 => self.insert_statement(),
            _ => self.change_line_ends(),
        }
    }

    fn put(&mut self, range: Range<usize>, new: &str) -> Option<()> {
        self.text.replace_range(range, new);
        Some(())
    }

    /// Any token that is wanted, and no comment.
    fn token(&mut self, is_wanted: impl Fn(&str) -> bool) -> Option<(Range<usize>, String)> {
        let mut tokens: Vec<_> = self.grammar.token.find_iter(&self.text).collect();
        tokens.retain(|token| {
            !token.as_str().starts_with(self.grammar.line_comment) && is_wanted(token.as_str())
        });
        self.random.pick(&tokens).map(|token| (token.range(), token.as_str().to_owned()))
    }

    fn declared_name(&mut self) -> Option<String> {
        let names: Vec<_> =
            self.grammar.declaration.captures_iter(&self.text).map(|found| found[1].to_owned()).collect();
        self.random.pick(&names)
    }

    /// An awkward name or one that is taken, without IR's sigil.
    fn new_name(&mut self) -> Option<String> {
        if self.random.below(3) == 0 {
            return self.declared_name().map(|name| name[self.sigil(&name).len()..].to_owned());
        }
        self.random.pick(&Vec::from_iter(self.grammar.awkward_names.split(' '))).map(str::to_owned)
    }

    fn sigil<'n>(&self, name: &'n str) -> &'n str {
        if self.grammar.has_sigils { &name[..1] } else { "" }
    }

    fn drop_or_double_token(&mut self) -> Option<()> {
        let (range, token) = self.token(|_| true)?;
        let new = self.random.pick(&[String::new(), format!("{token} {token}")])?;
        self.put(range, &new)
    }

    /// Puts another token of the module that starts alike in its place.
    fn replace_token(&mut self) -> Option<()> {
        let (range, old) = self.token(|token| token.len() > 1)?;
        let (_, new) = self.token(|token| token != old && token.chars().next() == old.chars().next())?;
        self.put(range, &new)
    }

    fn move_line(&mut self) -> Option<()> {
        let mut lines: Vec<&str> = self.text.split_inclusive('\n').collect();
        let [from, to] = [(); 2].map(|()| self.random.below(lines.len()));
        match self.random.below(4) {
            0 => _ = lines.remove(from),
            1 => lines.insert(from, lines[from]),
            2 => lines.swap(from, from.saturating_sub(1)),
            _ => lines.swap(from, to),
        }
        self.text = lines.concat();
        Some(())
    }

    /// Replaces the blanks before a token.
    fn respace(&mut self) -> Option<()> {
        let end = self.token(|_| true)?.0.start;
        let blanks = self.random.pick(&["", " ", "\t\t", "\n", "\r\n", "\n\n    "])?;
        self.put(self.text[..end].trim_end().len()..end, blanks)
    }

    fn comment(&mut self) -> Option<()> {
        let (at, remark) = (self.token(|_| true)?.0.start, self.random.pick(&REMARKS)?);
        let line = format!("{} {remark}\n", self.grammar.line_comment);
        let comment = self.random.pick(&[
            line.clone(),
            line,
            format!("/* {remark} */"),
            format!("/*\n{remark}\n*/"),
        ])?;
        self.put(at..at, &comment)
    }

    fn respell_number(&mut self) -> Option<()> {
        let (range, digits) = self.token(|token| token.parse::<u64>().is_ok())?;
        let spelling = self.random.pick(&(self.grammar.spellings)(digits.parse().ok()?))?;
        self.put(range, &spelling)
    }

    /// Changes a name at every mention.
    fn rename(&mut self) -> Option<()> {
        let old = self.declared_name()?;
        let new = self.sigil(&old).to_owned() + &self.new_name()?;
        let respell =
            |token: &regex::Captures<'_>| if token[0] == old { new.clone() } else { token[0].to_owned() };
        self.text = self.grammar.token.replace_all(&self.text, respell).into_owned();
        Some(())
    }

    fn insert_statement(&mut self) -> Option<()> {
        let places: Vec<usize> =
            self.grammar.instruction.find_iter(&self.text).map(|found| found.start()).collect();
        let (at, statement) = (self.random.pick(&places)?, self.random.pick(self.grammar.insertions)?);
        let statement = statement.replace("NAME", &self.new_name()?) + "\n";
        self.put(at..at, &statement)
    }

    fn change_line_ends(&mut self) -> Option<()> {
        let line_end = self.random.pick(&["\r\n", " \n", "\n\n", "\n "])?;
        self.text = self.text.trim_end().replace('\n', line_end);
        Some(())
    }
}
