//! What only some back ends can do. What only some parsers read is in `ptxfix-ir`, in `dialects.txt`.
//!
//! Releases 14, 16, 19 and 22 were measured. One in between is taken to lack what either neighbour lacks, unless it was
//! measured too.

/// The releases of llc that lack a feature.
pub(super) enum Llcs {
    None,
    /// The first and the last.
    Releases(u32, u32),
}

/// The dialects of libNVVM that have a feature.
#[derive(PartialEq, Eq)]
pub(super) enum LibNvvm {
    Neither,
    /// The one for sm_100 and later.
    Newer,
    Both,
}

macro_rules! features {
    ($($(#[$doc:meta])* $name:ident: $lacking:expr, $having:expr;)*) => {
        #[derive(Clone, Copy)]
        pub(crate) enum Feature { $($(#[$doc])* $name,)* }

        impl Feature {
            pub(super) fn row(self) -> (Llcs, LibNvvm) {
                match self { $(Self::$name => ($lacking, $having),)* }
            }
        }
    };
}

// Each row has the releases of llc that lack the feature, and the dialects of libNVVM that have it.
features! {
    // Names
    /// It renames a local symbol whatever bytes its name has. Older releases know only `.` and `@`.
    CleansAllNames: Llcs::Releases(14, 18), LibNvvm::Neither;
    /// A variable's debug info follows when it renames the variable.
    RenamesDebugInfo: Llcs::Releases(14, 21), LibNvvm::Neither;
    /// It prints a name that starts with `$` without parentheses.
    DollarNames: Llcs::Releases(14, 15), LibNvvm::Neither;
    /// It spells the parameters of an unnamed function in one way.
    UnnamedFunctions: Llcs::Releases(14, 18), LibNvvm::Neither;
    /// It declares no `temp_param_reg` around a call.
    NoTempParamReg: Llcs::Releases(14, 18), LibNvvm::Neither;
    /// It takes an argument's address outside the call's own block.
    ArgumentsOutsideCall: Llcs::Releases(20, 22), LibNvvm::Both;
    /// It names no block `LBB0_1`.
    NoPlainLabels: Llcs::Releases(14, 15), LibNvvm::Neither;
    /// It names no block `$L__BB0_1`.
    NoDollarLabels: Llcs::Releases(15, 22), LibNvvm::Both;
    /// It names no jump table `$L_brx_0`.
    NoJumpTables: Llcs::Releases(20, 22), LibNvvm::Both;
    /// It can tell a symbol from a label of the same name.
    SymbolsNamedAsLabels: Llcs::Releases(14, 18), LibNvvm::Neither;

    // Globals
    Aliases: Llcs::Releases(14, 18), LibNvvm::Both;
    /// It makes kernels of `llvm.global_ctors` and `llvm.global_dtors`.
    Constructors: Llcs::Releases(14, 21), LibNvvm::Neither;
    /// It compiles a `thread_local` variable, as one copy that all threads share.
    ThreadLocals: Llcs::Releases(14, 21), LibNvvm::Neither;
    /// A pointer can start as an offset from a cast address.
    OffsetInitializers: Llcs::Releases(14, 15), LibNvvm::Both;
    /// It can write an address that is not aligned into a packed struct.
    PackedAddresses: Llcs::Releases(14, 15), LibNvvm::Both;
    /// A variable can be a float wider than `double`, or an integer past 128 bits that fills no whole byte.
    WideVariables: Llcs::Releases(14, 21), LibNvvm::Neither;
    /// With `DebugDirectivesOnly`, it writes a `.file` that ptxas takes.
    LineDirectives: Llcs::Releases(14, 15), LibNvvm::Neither;
    /// It drops debug info that does not verify, and goes on.
    BrokenDebugInfo: Llcs::None, LibNvvm::Neither;

    // Types
    /// It can pass an integer of 17 to 63 bits.
    OddParameters: Llcs::Releases(14, 15), LibNvvm::Neither;
    /// It can pass an integer of more than 64 bits other than `i128`.
    WideParameters: Llcs::Releases(14, 21), LibNvvm::Neither;
    /// It aligns a parameter of more than 128 bytes as ptxas allows.
    WideVectorParameters: Llcs::Releases(14, 18), LibNvvm::Neither;
    /// It can index a vector parameter of one or two lanes with a variable.
    IndexedParameters: Llcs::Releases(14, 20), LibNvvm::Both;
    /// It aligns an `i256` to 32 bytes.
    WideAlignment: Llcs::Releases(14, 21), LibNvvm::Neither;
    /// An `optnone` kernel can take a pointer into shared or constant space.
    UnoptimizedSpaceParameters: Llcs::Releases(14, 16), LibNvvm::Both;
    /// It has `addrspace(7)`.
    ClusterSharedSpace: Llcs::Releases(14, 20), LibNvvm::Neither;
    /// The asm constraints `f` and `d` get registers of the types `.b32` and `.b64`.
    BitTypedRegisters: Llcs::Releases(14, 21), LibNvvm::Neither;
    BooleanProduct: Llcs::Releases(14, 18), LibNvvm::Neither;
    /// It can branch on an ordered comparison of two `i1`.
    BooleanOrder: Llcs::Releases(14, 21), LibNvvm::Neither;
    /// It can divide any integers of 65 to 128 bits.
    WideDivision: Llcs::Releases(14, 18), LibNvvm::Neither;
    /// It can divide past 128 bits, and by some constants past 64.
    SplitDivision: Llcs::Releases(14, 15), LibNvvm::Newer;
    /// It has `llvm.smul.with.overflow.i128`.
    WideOverflow: Llcs::Releases(14, 18), LibNvvm::Neither;
    /// It can pass an `fp128`.
    QuadParameters: Llcs::Releases(14, 21), LibNvvm::Neither;
    /// It can load an `i1` through the read-only cache.
    ReadOnlyBits: Llcs::Releases(14, 18), LibNvvm::Newer;

    // `bfloat`
    BFloatArithmetic: Llcs::Releases(14, 16), LibNvvm::Both;
    /// It lowers `frem` and the math intrinsics.
    BFloatMath: Llcs::Releases(14, 18), LibNvvm::Neither;
    /// It can pass and convert one.
    BFloatParameters: Llcs::Releases(14, 21), LibNvvm::Neither;
    ConstantBFloatArguments: Llcs::Releases(19, 19), LibNvvm::Both;
    ConstantBFloatStores: Llcs::Releases(16, 16), LibNvvm::Both;
    /// It compares them without an instruction that only sm_90 has.
    BFloatComparisons: Llcs::Releases(17, 17), LibNvvm::Both;
    /// It widens one without a `cvt` of PTX 7.1.
    BFloatInAnyPtx: Llcs::Releases(17, 18), LibNvvm::Both;

    // Calls and the stack
    VariadicCalls: Llcs::Releases(14, 15), LibNvvm::Both;
    /// It ignores an operand bundle that it does not know.
    UnknownBundles: Llcs::Releases(21, 22), LibNvvm::Both;
    /// It takes a call with the bundle `deopt`.
    DeoptBundles: Llcs::Releases(14, 21), LibNvvm::Neither;
    /// It can pass a struct that is aligned to less than 4 bytes to a function pointer.
    SmallIndirectArguments: Llcs::Releases(14, 15), LibNvvm::Newer;
    /// It has `gc`, for the strategies that LLVM comes with.
    Collectors: Llcs::None, LibNvvm::Neither;
    /// It has the constraint `m` of inline asm.
    MemoryConstraints: Llcs::Releases(14, 20), LibNvvm::Neither;
    VariadicInvoke: Llcs::Releases(19, 22), LibNvvm::Both;
    /// It calls through a pointer where a call's type is not its callee's.
    MismatchedCalls: Llcs::Releases(14, 21), LibNvvm::Neither;
    /// `alignstack` on a parameter sets the alignment of its `.param`.
    ParameterAlignment: Llcs::Releases(14, 18), LibNvvm::Newer;
    /// An `"align"` annotation sets that of a parameter. One for a result works everywhere.
    AnnotatedAlignment: Llcs::Releases(14, 18), LibNvvm::Both;
    DynamicAlloca: Llcs::Releases(14, 18), LibNvvm::Both;
    /// A dynamic `alloca` can be aligned to less than 16 bytes.
    AnyDynamicAlignment: Llcs::Releases(14, 21), LibNvvm::Both;
    StackRestore: Llcs::Releases(14, 21), LibNvvm::Neither;
    /// It has an `alloca` in `addrspace(5)`.
    LocalAlloca: Llcs::Releases(14, 14), LibNvvm::Neither;
    /// `llvm.lifetime.*` takes no size.
    UnsizedLifetimes: Llcs::Releases(14, 21), LibNvvm::Neither;
    /// The length of `llvm.memcpy.inline` and `llvm.memset.inline` may be a variable.
    VariableInlineLengths: Llcs::Releases(14, 18), LibNvvm::Newer;
    /// The alignment of `llvm.masked.*` is an attribute.
    MaskedAlignmentAttribute: Llcs::Releases(14, 21), LibNvvm::Neither;

    // Atomics
    /// It has `fence`, and keeps the ordering of a load, a store and a `cmpxchg`.
    Orderings: Llcs::Releases(14, 21), LibNvvm::Neither;
    /// It gives a compare-and-swap the scope that the IR states, and not always the GPU's.
    AtomicScopes: Llcs::Releases(14, 21), LibNvvm::Neither;
    /// It ignores a scope that the GPU lacks.
    UnknownScopes: Llcs::Releases(20, 22), LibNvvm::Both;
    /// It ignores an alignment below the size on an `atomicrmw` or a `cmpxchg`.
    UnalignedUpdates: Llcs::Releases(15, 22), LibNvvm::Both;
    /// It makes a loop of an update that is no instruction, such as `nand` or one below 32 bits.
    UpdateLoops: Llcs::Releases(14, 15), LibNvvm::Neither;
    WideAtomics: Llcs::Releases(14, 21), LibNvvm::Newer;

    // Meaning that older optimizers lose
    /// It flushes subnormals as a function's attribute says.
    DenormalMode: Llcs::None, LibNvvm::Newer;
    /// It keeps a loop that has no side effect and may never end.
    EndlessLoops: Llcs::None, LibNvvm::Newer;
    /// It can inline a loop whose metadata has a `DILocation`.
    LoopLocations: Llcs::None, LibNvvm::Newer;
}
