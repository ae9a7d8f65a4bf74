//! The exit status for IR is that of llc or libNVVM, and then ptxas.

mod breaches;
mod constructs;
mod emulation;
mod fixed_point;
mod front_ends;
mod machine;
mod matrix;
mod operations;
mod releases;
mod samples;

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use ptxfix::Severity;
use regex::Regex;

use crate::dialects::libnvvm;
use crate::judge::{Bench, RELEASES, Verdict, require};
use crate::support::options;
use crate::sweep::{Backend, Goal};

/// What ptxfix makes of a module.
struct Repair {
    text: String,
    /// The first error that remains.
    error: Option<String>,
    /// What its commands give llc.
    flags: String,
}

impl Goal {
    fn repair(self, module: &str, flags: &str) -> Repair {
        static FLAG: std::sync::LazyLock<Regex> =
            std::sync::LazyLock::new(|| Regex::new(r"-(mcpu=|mattr=|dwarf-|asm-|nvptx-short)\S+").unwrap());
        let mut job = ptxfix::Job::new(options(&format!("{} --cuda 12.9 {flags}", self.flags())));
        job.setup.always = true;
        let outcome = job.fix(module.as_bytes()).unwrap();
        let error = outcome
            .report()
            .diagnostics
            .iter()
            .find(|found| !found.fixed && found.severity == Severity::Error);
        let llc = outcome.commands().iter().find(|step| step.program == "llc").map(ToString::to_string);
        let flags =
            Vec::from_iter(FLAG.find_iter(llc.as_deref().unwrap_or_default()).map(|flag| flag.as_str()))
                .join(" ");
        Repair {
            text: String::from_utf8_lossy(&outcome.text()).into_owned(),
            error: error.map(|found| format!("{}: {}", found.rule, found.message)),
            flags: if flags.is_empty() { format!("-mcpu={}", self.gpu) } else { flags },
        }
    }

    /// Takes a module to machine code. Only libdevice's functions may stay undefined.
    fn build(self, module: &str, llc_flags: &str) -> Verdict<()> {
        static EXTERN: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| {
            Regex::new(r"(?m)^\.extern \.func\s*(?:\([^)]*\))?\s*(\S+)").unwrap()
        });
        let bench = match self.backend {
            Backend::Libnvvm => libnvvm(self.gpu, module)?,
            Backend::Llc(release) => {
                let bench = Bench::new();
                // LLVM loops forever on some types. Each kernel takes a few milliseconds.
                let seconds = 1 + module.len() / 4000;
                bench.write("in.ll", module).run(&format!(
                    "ulimit -t {seconds}; llc-{release} {} {llc_flags} in.ll -o in.ptx",
                    if module.contains("triple") { "" } else { "-mtriple=nvptx64-nvidia-cuda" }
                ))?;
                bench
            }
        };
        let ptx = String::from_utf8_lossy(&bench.read("in.ptx")).into_owned();
        // With `-c`, ptxas would pass any other extern too.
        let (is_linked, is_supplied) = (ptx.contains("__nv_"), |name: &str| {
            name.starts_with("__nv_") || ["vprintf", "malloc", "free"].contains(&name)
        });
        let missing = EXTERN.captures_iter(&ptx).find(|found| is_linked && !is_supplied(&found[1]));
        require(missing.is_none(), format!("nothing defines {missing:?}"))?;
        let linking = if is_linked { "-c" } else { "" };
        bench.run(&format!("ptxas-12 -O0 {linking} -arch={} in.ptx -o out", self.gpu)).map(drop)
    }

    /// Requires that no error remains, and that the result builds.
    fn repair_and_build(self, module: &str, flags: &str) -> Verdict<Repair> {
        let repair = self.repair(module, flags);
        repair.error.as_ref().map_or(Ok(()), |error| Err(format!("{self:?}: {error}")))?;
        self.build(&repair.text, &repair.flags).map_err(|complaint| format!("{self:?}: {complaint}"))?;
        Ok(repair)
    }
}

/// How often the exit status differs from the tools' answer for the output.
#[derive(Default)]
struct Agreement {
    count: AtomicUsize,
    /// The cases that exit 0 and do not build.
    silent: Mutex<Vec<String>>,
    false_errors: Mutex<Vec<String>>,
}

impl Agreement {
    /// Gives whether ptxfix has an error.
    fn judge(&self, goal: Goal, name: &str, module: &str, flags: &str) -> bool {
        let repair = goal.repair(module, flags);
        let mut built = goal.build(&repair.text, &repair.flags);
        if repair.error.is_some() && built.is_ok() {
            // A conversion may drop what makes the input invalid.
            built = Bench::new().write("in.ll", module).run("llvm-as-22 in.ll -o in.bc").map(drop);
        }
        self.add(&format!("{goal:?}: {name}"), repair.error.as_deref(), built);
        repair.error.is_some()
    }

    fn add(&self, case: &str, error: Option<&str>, built: Verdict<()>) {
        self.count.fetch_add(1, Ordering::Relaxed);
        match (error, built) {
            (None, Err(complaint)) => self.silent.lock().unwrap().push(format!("{case}: {complaint:.300}")),
            (Some(error), Ok(())) => self.false_errors.lock().unwrap().push(format!("{case}: {error}")),
            _ => {}
        }
    }

    /// Requires no false error, and agreement on 99 in 100 of at least so many cases.
    fn check(self, fewest: usize) {
        let (count, [silent, false_errors]) =
            (self.count.into_inner(), [self.silent, self.false_errors].map(|all| all.into_inner().unwrap()));
        println!("{} of {count} cases exit 0 and do not build\n{}", silent.len(), silent.join("\n"));
        assert!(false_errors.is_empty(), "false errors:\n{}", false_errors.join("\n"));
        assert!(silent.len() * 100 <= count && count >= fewest);
    }
}

/// The usual releases of llc, and libNVVM in its older dialect.
fn usual_goals() -> Vec<Goal> {
    RELEASES
        .map(Backend::Llc)
        .into_iter()
        .chain([Backend::Libnvvm])
        .map(|backend| Goal { backend, gpu: "sm_80" })
        .collect()
}
