use ptxfix_isa::words;

use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "address-size",
    title: "Addresses of 32 bits",
    repairs: false,
    rejection: "32-Bit compilation is no longer supported",
    explanation: "CUDA 12 has dropped 32-bit addresses: `.address_size 32`, the triple `nvptx` that llc makes it from, and \
        `cvta` with `.u32`. No edit repairs a module of that kind, since the size of a pointer decides the layout of its \
        data. An address in shared, local or constant memory may still have 32 bits.",
    example: ".version 7.8\n.target sm_80\n.address_size 32\n\n.visible .entry nothing()\n{\n\tret;\n}\n",
    options: "",
    messages: &[&["32-Bit compilation is no longer supported", "uses 32-bit address"]],
    checks: &[(Phase::Checks, Check::PtxAndAsm(in_ptx)), (Phase::Checks, Check::Ir(in_ir))],
};

const ADVICE: &str = "compile the source for nvptx64";

fn in_ptx(pass: &mut PtxPass) {
    let module = pass.module;
    if pass.cx.cuda_predates(12) {
        return;
    }
    if let Some(at) = module.header.address_size.filter(|_| module.has_narrow_addresses()) {
        pass.out
            .add(RULE.error(at, "the module has 32-bit addresses, which CUDA 12 has dropped").advise(ADVICE));
        return;
    }
    for (name, opcode) in
        module.opcodes.iter().filter(|(name, _)| name.starts_with(b"cvta") && !module.has_narrow_addresses())
    {
        let places = Vec::from_iter(opcode.places.iter().flatten().copied());
        if words(&lossy(name)).contains(&"u32") && !places.is_empty() {
            let message = format!("{} makes or takes a generic address, which has 64 bits", quoted(name));
            let finding = RULE.error(places[0], message);
            let finding = finding.at_each(places).about("cvta");
            pass.out.add(finding.advise("use `.u64`, and `cvt` to or from 32 bits"));
        }
    }
}

fn in_ir(pass: &mut IrPass) {
    if let Some(at) = pass.module.narrow_triple().filter(|_| !pass.cx.cuda_predates(12)) {
        let finding = RULE.error(at, "this triple has 32-bit addresses, which CUDA 12 has dropped");
        pass.out.add(finding.advise(ADVICE));
    }
}
