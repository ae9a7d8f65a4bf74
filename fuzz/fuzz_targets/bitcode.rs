#![no_main]

// libFuzzer's own limits on time and memory do the rest.
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(text) = ptxfix_bitcode::to_text(input) {
        assert!(text.is_ascii());
    }
});
