use crate::link;
use crate::report::Provider;
use crate::rules::prelude::*;
use crate::rules::{External, linking};

pub(crate) const RULE: Rule = Rule {
    id: "link-libdevice",
    title: "libdevice has to be linked",
    repairs: false,
    rejection: "Unresolved extern function '__nv_tanhf'",
    explanation: "libdevice is a file of LLVM bitcode in the CUDA toolkit, and neither llc nor ptxas looks for it. \
        Whenever the output calls a `__nv_` function, the report gives the commands that link it.\n\n\
        With `--link libdevice.10.bc`, or once the page has that file, IR needs no commands: the functions in use are copied \
        into the module. Otherwise IR is linked with llvm-link. For PTX, the functions are compiled on their own and joined \
        with nvlink. They always get the precise square root, as they do by default under nvcc. With `--nvvm` there are no commands, since \
        libNVVM links the file that it is given.",
    example: ir_example!(
        "define ptx_kernel void @squash(ptr %out, float %x) {
  %y = call float @__nv_tanhf(float %x)
  store float %y, ptr %out
  ret void
}

declare float @__nv_tanhf(float)
"
    ),
    options: "",
    messages: &[messages::UNRESOLVED],
    checks: &[
        (Phase::Link, Check::Rewrite(link)),
        (Phase::Checks, Check::Ir(in_ir)),
        (Phase::Checks, Check::Ptx(in_ptx)),
    ],
};

const BY_COMMANDS: &str = "the commands do that";
const BY_LIBNVVM: &str =
    "libNVVM links it itself: add `libdevice.10.bc` to the program, with `nvvmLazyAddModuleToProgram`";

/// The other rules for math have to see the calls first, and they add more. So this waits until the rules run again.
fn link(pass: &mut Rewrite) {
    if pass.out.linked.is_repeat {
        linking::check(pass, RULE.id, true);
    }
}

fn in_ir(pass: &mut IrPass) {
    let (cx, can_link) = (pass.cx, pass.can_link());
    let is_left = |found: &&External| !can_link || link::definition(cx, found.name.as_bytes()).is_none();
    let left = Vec::from_iter(of_libdevice(pass.externals).filter(is_left));
    if let Some(library) = cx.job.libraries.iter().find(|library| can_link && library.is_libdevice()) {
        let lacking = left.iter().map(|found| {
            let message = format!("{} does not define {}", quoted(library.name()), quoted(&found.name));
            RULE.error(found.places[0], message)
                .about(&found.name)
                .advise("link the libdevice of a newer CUDA")
        });
        return pass.out.add_all(lacking);
    }
    let narrow = pass.module.narrow_triple();
    let how = if pass.cx.options.nvvm { BY_LIBNVVM } else { BY_COMMANDS };
    report(&left, how, narrow.filter(|_| pass.cx.cuda_predates(12)), pass.out);
}

fn in_ptx(pass: &mut PtxPass) {
    let narrow = pass.module.header.address_size.filter(|_| pass.module.has_narrow_addresses());
    report(
        &Vec::from_iter(of_libdevice(&pass.externals)),
        BY_COMMANDS,
        narrow.filter(|_| pass.cx.cuda_predates(12)),
        pass.out,
    );
}

fn of_libdevice(externals: &[External]) -> impl Iterator<Item = &External> {
    externals.iter().filter(|found| found.provider == Provider::Libdevice)
}

/// `narrow` is what gives the module 32-bit addresses, if `address-size` lets that pass.
fn report(calls: &[&External], how: &str, narrow: Option<Span>, out: &mut Findings) {
    let Some((first, rest)) = calls.split_first() else { return };
    let others = match rest.len() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    let message = format!("the output has to be linked with libdevice, for {}{others}", quoted(&first.name));
    out.add(RULE.note(first.places[0], message).about(&first.name).advise(how));
    // Building such a module for 64 bits would move the fields of its structs.
    if let Some(at) = narrow {
        let message = "the commands cannot link a module with 32-bit addresses, since libdevice has 64";
        out.add(RULE.error(at, message).advise("compile the source for nvptx64"));
    }
}
