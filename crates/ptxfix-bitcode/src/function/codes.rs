//! The codes of the records in a function's body.

pub const BLOCK_COUNT: u64 = 1;
pub const BINARY: u64 = 2;
pub const CAST: u64 = 3;
pub const EXTRACT_ELEMENT: u64 = 6;
pub const INSERT_ELEMENT: u64 = 7;
pub const SHUFFLE: u64 = 8;
pub const RETURN: u64 = 10;
pub const BRANCH: u64 = 11;
pub const SWITCH: u64 = 12;
pub const INVOKE: u64 = 13;
pub const UNREACHABLE: u64 = 15;
pub const PHI: u64 = 16;
pub const ALLOCA: u64 = 19;
pub const LOAD: u64 = 20;
pub const VA_ARG: u64 = 23;
pub const EXTRACT_VALUE: u64 = 26;
pub const INSERT_VALUE: u64 = 27;
pub const COMPARE: u64 = 28;
pub const SELECT: u64 = 29;
pub const INDIRECT_BRANCH: u64 = 31;
pub const SAME_LOCATION: u64 = 33;
pub const CALL: u64 = 34;
pub const LOCATION: u64 = 35;
pub const FENCE: u64 = 36;
/// Up to LLVM 12, `atomicrmw` took the type of its value from its pointer.
pub const TYPED_POINTER_UPDATE: u64 = 38;
pub const RESUME: u64 = 39;
pub const ATOMIC_LOAD: u64 = 41;
pub const ADDRESS: u64 = 43;
pub const STORE: u64 = 44;
pub const ATOMIC_STORE: u64 = 45;
pub const COMPARE_EXCHANGE: u64 = 46;
pub const LANDING_PAD: u64 = 47;
pub const CLEANUP_RETURN: u64 = 48;
pub const CATCH_RETURN: u64 = 49;
pub const CATCH_PAD: u64 = 50;
pub const CATCH_SWITCH: u64 = 52;
pub const BUNDLE: u64 = 55;
pub const NEGATE: u64 = 56;
pub const CALL_BRANCH: u64 = 57;
pub const FREEZE: u64 = 58;
pub const ATOMIC_UPDATE: u64 = 59;
pub const BLOCK_ADDRESS_USERS: u64 = 60;
pub const DEBUG_VALUE: u64 = 61;
pub const DEBUG_DECLARE: u64 = 62;
pub const DEBUG_ASSIGN: u64 = 63;
/// A `#dbg_value` that names its value as an instruction would, and not through metadata.
pub const DEBUG_PLAIN_VALUE: u64 = 64;
pub const DEBUG_LABEL: u64 = 65;
pub const DEBUG_DECLARE_VALUE: u64 = 66;

pub fn ends_block(code: u64) -> bool {
    matches!(
        code,
        RETURN
            | BRANCH
            | SWITCH
            | INVOKE
            | UNREACHABLE
            | INDIRECT_BRANCH
            | RESUME
            | CLEANUP_RETURN
            | CATCH_RETURN
            | CATCH_SWITCH
            | CALL_BRANCH
    )
}
