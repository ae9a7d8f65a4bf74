//! The command line's flags.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser};
use ptxfix::internal::RULES;
use ptxfix::{CudaVersion, Language, Libdevice, LlvmVersion, Options};

const EXIT_STATUS: &str = "Exit status:
  0  no error remains
  1  an error remains (the partly repaired text is still written), or --check would edit
  2  bad usage, unreadable input or a limit";

/// Repairs LLVM IR and PTX that llc or ptxas reject.
///
/// The repaired text goes to standard output, and diagnostics to standard error.
#[derive(Parser)]
#[command(name = "ptxfix", version, after_help = EXIT_STATUS)]
pub struct Arguments {
    /// LLVM IR or PTX. `-`, or no file, is standard input
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,

    /// Write the repaired text to FILE
    #[arg(short, long, value_name = "FILE", group = "mode", help_heading = "Output")]
    pub output: Option<PathBuf>,

    /// Replace each file with its repair, atomically
    #[arg(long, group = "mode", help_heading = "Output")]
    pub in_place: bool,

    /// Print the edits as a patch
    #[arg(long, group = "mode", help_heading = "Output")]
    pub diff: bool,

    /// Write no text, and exit with 1 if there would be an edit
    #[arg(long, group = "mode", help_heading = "Output")]
    pub check: bool,

    /// Write a JSON report to FILE
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub report: Option<PathBuf>,

    #[command(flatten, next_help_heading = "Repair")]
    pub repair: Repair,
}

/// The flags that become the core's [`Options`].
#[derive(Args, Default)]
pub struct Repair {
    /// The input's language [default: detected from the content]
    #[arg(long, value_parser = PossibleValuesParser::new(["ir", "ptx"]).map(|name| if name == "ir" { Language::LlvmIr } else { Language::Ptx }))]
    language: Option<Language>,

    /// The LLVM release that will compile the output, 14 to 22 [default: safe for all]
    #[arg(long, value_name = "RELEASE")]
    pub llvm: Option<LlvmVersion>,

    /// The CUDA toolkit that will assemble it, such as 12.9 [default: safe for all]
    #[arg(long, value_name = "RELEASE")]
    pub cuda: Option<CudaVersion>,

    /// Leave alone whatever the toolchain already accepts
    #[arg(long)]
    minimal: bool,

    /// Expect unresolved externs, as `ptxas -c` does
    #[arg(long)]
    relocatable: bool,

    /// When math calls go to libdevice
    #[arg(long, value_name = "WHEN", default_value = "auto", value_parser = PossibleValuesParser::new(["auto", "always", "never"]).map(libdevice))]
    libdevice: Libdevice,

    /// Switch a rule off; may be repeated
    #[arg(long, value_name = "RULE", value_delimiter = ',', hide_possible_values = true, value_parser = rule_ids())]
    skip: Vec<String>,
}

fn libdevice(name: String) -> Libdevice {
    match &name[..] {
        "always" => Libdevice::Always,
        "never" => Libdevice::Never,
        _ => Libdevice::Auto,
    }
}

fn rule_ids() -> PossibleValuesParser {
    PossibleValuesParser::new(RULES.iter().map(|rule| rule.id))
}

impl Repair {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.language = self.language;
        options.llvm = self.llvm;
        options.cuda = self.cuda;
        options.minimal = self.minimal;
        options.relocatable = self.relocatable;
        options.libdevice = self.libdevice;
        options.skip.clone_from(&self.skip);
        options
    }
}
