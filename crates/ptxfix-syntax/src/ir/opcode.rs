//! The opcodes of instructions and of constant expressions.

use std::fmt;

/// How an opcode's operands are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `type a, b`
    Binary,
    /// `predicate type a, b`
    Comparison,
    /// `type a to type`
    Cast,
    /// So many of `type a`, with commas between.
    Operands(u8),
    /// So many of `type a`, and then numbers.
    Indexed(u8),
    Call,
    Memory,
    Exception,
    /// A form of its own.
    Special,
    /// Only a constant can have this opcode.
    Constant,
}

macro_rules! opcodes {
    ($($form:expr => $($variant:ident $name:literal)*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Opcode { $($($variant,)*)* }

        impl Opcode {
            pub fn named(word: &[u8]) -> Option<Self> {
                $($(if word == $name.as_bytes() { return Some(Self::$variant); })*)*
                None
            }

            pub fn name(self) -> &'static str {
                match self { $($(Self::$variant => $name,)*)* }
            }

            pub fn form(self) -> Form {
                match self { $($(Self::$variant)|* => $form,)* }
            }
        }
    };
}

opcodes! {
    Form::Binary => Add "add" FAdd "fadd" Sub "sub" FSub "fsub" Mul "mul" FMul "fmul" UDiv "udiv" SDiv "sdiv"
        FDiv "fdiv" URem "urem" SRem "srem" FRem "frem" Shl "shl" LShr "lshr" AShr "ashr" And "and" Or "or"
        Xor "xor";
    Form::Comparison => ICmp "icmp" FCmp "fcmp";
    Form::Cast => Trunc "trunc" ZExt "zext" SExt "sext" FpTrunc "fptrunc" FpExt "fpext" UiToFp "uitofp"
        SiToFp "sitofp" FpToUi "fptoui" FpToSi "fptosi" IntToPtr "inttoptr" PtrToInt "ptrtoint"
        PtrToAddr "ptrtoaddr" BitCast "bitcast" AddrSpaceCast "addrspacecast";
    Form::Operands(0) => Unreachable "unreachable";
    Form::Operands(1) => FNeg "fneg" Freeze "freeze" Resume "resume";
    Form::Operands(2) => ExtractElement "extractelement";
    Form::Operands(3) => Select "select" InsertElement "insertelement" ShuffleVector "shufflevector";
    Form::Indexed(1) => ExtractValue "extractvalue";
    Form::Indexed(2) => InsertValue "insertvalue";
    Form::Call => Call "call" Invoke "invoke" CallBr "callbr";
    Form::Memory => Alloca "alloca" Load "load" Store "store" Fence "fence" CmpXchg "cmpxchg"
        AtomicRmw "atomicrmw";
    Form::Special => Ret "ret" Br "br" Switch "switch" IndirectBr "indirectbr" Phi "phi"
        GetElementPtr "getelementptr" VaArg "va_arg";
    Form::Exception => LandingPad "landingpad" CleanupRet "cleanupret" CatchRet "catchret"
        CatchSwitch "catchswitch" CatchPad "catchpad" CleanupPad "cleanuppad";
    Form::Constant => Splat "splat" PtrAuth "ptrauth" BlockAddress "blockaddress"
        DsoLocalEquivalent "dso_local_equivalent" NoCfi "no_cfi";
}

impl Opcode {
    pub fn is_terminator(self) -> bool {
        use Opcode::*;
        matches!(
            self,
            Ret | Br
                | Switch
                | IndirectBr
                | Unreachable
                | Invoke
                | CallBr
                | Resume
                | CleanupRet
                | CatchRet
                | CatchSwitch
        )
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
