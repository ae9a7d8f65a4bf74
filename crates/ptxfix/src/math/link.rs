//! The shell commands that link the output with libdevice.

use crate::options::{Language, Libdevice, Options};

/// What the commands call the files and tools. The command line fills in what it finds on the machine.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LinkPaths {
    /// The file that holds the repaired text.
    pub file: Option<String>,
    /// The input file, where the repaired text went to no file. The commands then start by saving it.
    pub unsaved_input: Option<String>,
    /// libdevice's bitcode.
    pub libdevice: Option<String>,
    /// What follows the names of LLVM's tools, such as `-19`.
    pub llvm_suffix: String,
    /// Give the commands that build the output even where it needs no libdevice.
    pub always: bool,
    /// The GPU to build for, such as `sm_90`, in place of the one that the module names.
    pub arch: Option<String>,
}

/// What the commands depend on in a module.
#[derive(Default)]
pub(crate) struct Build<'a> {
    /// The libdevice functions that it calls.
    pub functions: Vec<&'a str>,
    /// The `80` of the `sm_80` that it names.
    pub arch: Option<&'a str>,
    /// The `75` of the `+ptx75` that it names or needs.
    pub ptx: Option<u32>,
    pub is_edited: bool,
    /// It names a target that llc has, so llc should be told no other.
    pub has_triple: bool,
    pub has_debug_info: bool,
    pub has_dynamic_stack: bool,
    /// It has a kernel that llvm-link would drop as unreferenced.
    pub has_droppable_kernel: bool,
}

const TRIPLE: &str = "-mtriple=nvptx64-nvidia-cuda";

struct Words {
    file: String,
    stem: String,
    libdevice: String,
    arch: String,
    commands: Vec<String>,
}

impl Words {
    fn new(options: &Options, build: &Build<'_>, extension: &str) -> Self {
        let paths = &options.link;
        let mut commands = Vec::new();
        let file =
            match (paths.file.as_deref().map(as_operand), paths.unsaved_input.as_deref().map(as_operand)) {
                (Some(file), _) => file,
                (None, Some(input)) if build.is_edited => {
                    let file = format!("{}.fixed.{extension}", stem(&input));
                    commands.push(format!("{} -o {}", command_line(options, &input), quote(&file)));
                    file
                }
                (None, Some(input)) => input,
                (None, None) => format!("fixed.{extension}"),
            };
        // ptxas 12 starts at sm_50, and 13 at sm_75.
        let oldest = if options.cuda.is_some_and(|cuda| cuda.major < 13) { 50 } else { 75 };
        let arch = match build.arch.filter(|arch| arch.bytes().all(|byte| byte.is_ascii_alphanumeric())) {
            Some(arch) if number(arch) >= oldest => format!("sm_{arch}"),
            Some(_) => "sm_75".to_owned(),
            None => "sm_80".to_owned(),
        };
        let toolkit = r#""${CUDA_HOME:-/usr/local/cuda}/nvvm/libdevice/libdevice.10.bc""#;
        Self {
            stem: stem(&file).to_owned(),
            file: quote(&file),
            libdevice: paths.libdevice.as_deref().map_or(toolkit.to_owned(), quote),
            arch: paths.arch.clone().unwrap_or(arch),
            commands,
        }
    }

    fn output(&self, extension: &str) -> String {
        quote(&format!("{}.{extension}", self.stem))
    }

    /// Cuts libdevice down to what is called. As a whole, it does not compile.
    fn extract(&mut self, options: &Options, build: &Build<'_>) -> String {
        let (library, keep) = (self.output("libdevice.bc"), build.functions.join(","));
        self.commands.push(format!(
            "opt{} {TRIPLE} -passes=internalize,globaldce -internalize-public-api-list={keep} {} -o {library}",
            options.link.llvm_suffix, self.libdevice
        ));
        library
    }
}

fn stem(path: &str) -> &str {
    path.rsplit_once('.').filter(|(_, extension)| !extension.contains('/')).map_or(path, |(stem, _)| stem)
}

/// The `ptxfix` command that repairs `file` with these options.
pub fn command_line(options: &Options, file: &str) -> String {
    let mut words = vec!["ptxfix".to_owned(), quote(&as_operand(file))];
    words.extend(options.language.map(|language| {
        if language == Language::Ptx { "--language ptx" } else { "--language ir" }.to_owned()
    }));
    words.extend(options.llvm.map(|release| format!("--llvm {release}")));
    words.extend(options.cuda.map(|release| format!("--cuda {release}")));
    let switches = [
        (options.minimal, "--minimal"),
        (options.relocatable, "--relocatable"),
        (options.retarget, "--retarget"),
        (options.libdevice == Libdevice::Always, "--libdevice always"),
        (options.libdevice == Libdevice::Never, "--libdevice never"),
    ];
    words.extend(switches.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| (*flag).to_owned()));
    words.extend(options.skip.iter().map(|rule| format!("--skip {}", quote(rule))));
    words.join(" ")
}

/// Keeps a tool from reading a path as a flag or a response file.
fn as_operand(path: &str) -> String {
    if path.starts_with(['-', '@']) { format!("./{path}") } else { path.to_owned() }
}

fn quote(word: &str) -> String {
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default().into_owned()
}

fn number(arch: &str) -> u32 {
    crate::ptx::architecture(arch.as_bytes())
}

pub(crate) fn for_ir(options: &Options, build: &Build<'_>) -> Vec<String> {
    let mut words = Words::new(options, build, "ll");
    let suffix = &options.link.llvm_suffix;
    let inputs = if build.has_droppable_kernel && !build.functions.is_empty() {
        format!("{} --override {}", words.extract(options, build), words.file)
    } else {
        format!("--only-needed --internalize {} {}", words.file, words.libdevice)
    };
    let (linked, ptx, arch) = (words.output("linked.bc"), words.output("linked.ptx"), &words.arch);
    // These need PTX 7.5 and 7.3, which is below what llc picks for sm_89 and later.
    let least = ((build.has_debug_info || build.has_dynamic_stack) && number(&arch[3..]) < 89).then_some(75);
    let is_enough = |&ptx: &u32| ptx >= 63 && build.arch == Some(&arch[3..]);
    let mut flags =
        build.ptx.filter(is_enough).max(least).map_or(String::new(), |ptx| format!(" -mattr=+ptx{ptx}"));
    if build.has_debug_info {
        flags += " -dwarf-directory=0";
    }
    let assemble = if options.relocatable {
        format!("-c -o {}", words.output("o"))
    } else {
        format!("-o {}", words.output("cubin"))
    };
    let source = if build.functions.is_empty() {
        format!("{} {}", if build.has_triple { "" } else { TRIPLE }, words.file)
    } else {
        words.commands.push(format!("llvm-link{suffix} --suppress-warnings {inputs} -o {linked}"));
        format!("{TRIPLE} {linked}")
    };
    words.commands.extend([
        format!("llc{suffix} -mcpu={arch}{flags} {} -o {ptx}", source.trim_start()),
        format!("ptxas -arch={arch} {ptx} {assemble}"),
    ]);
    words.commands
}

pub(crate) fn for_ptx(options: &Options, build: &Build<'_>) -> Vec<String> {
    let mut words = Words::new(options, build, "ptx");
    if build.functions.is_empty() {
        let flag = if options.relocatable { " -c" } else { "" };
        return vec![format!("ptxas{flag} -arch={} {} -o {}", words.arch, words.file, words.output("cubin"))];
    }
    let bitcode = words.extract(options, build);
    let (ptx, library, object) =
        (words.output("libdevice.ptx"), words.output("libdevice.o"), words.output("o"));
    let arch = &words.arch;
    // Every llc knows sm_75, and ptxas builds that for any later GPU.
    let cpu = number(&arch[3..]).min(75);
    let link = if options.relocatable {
        format!("-r -o {}", words.output("linked.o"))
    } else {
        format!("-o {}", words.output("cubin"))
    };
    words.commands.extend([
        format!("llc{} {TRIPLE} -mcpu=sm_{cpu} -mattr=+ptx70 {bitcode} -o {ptx}", options.link.llvm_suffix),
        format!("ptxas -c -arch={arch} {ptx} -o {library}"),
        format!("ptxas -c -arch={arch} {} -o {object}", words.file),
        format!("nvlink -arch={arch} {object} {library} {link}"),
    ]);
    words.commands
}
