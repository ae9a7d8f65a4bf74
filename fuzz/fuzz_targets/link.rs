#![no_main]

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use ptxfix_view::stored::Work;

/// Whatever opens can be shared again, and comes back the same.
fn check(opened: Option<Work>) {
    let Some(work) = opened else { return };
    if let Ok(fragment) = work.to_fragment() {
        assert_eq!(linked(&fragment), Some(work));
    }
}

fn linked(fragment: &str) -> Option<Work> {
    Some(Work::from_fragment(fragment).ok()??.work)
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let text = String::from_utf8_lossy(input);
    // The input stands for each layer of a link in turn, since chance gets past no checksum.
    let packed = [input, &miniz_oxide::deflate::compress_to_vec_zlib(input, 1)]
        .map(|bytes| format!("v1.{}", BASE64_URL_SAFE_NO_PAD.encode(bytes)));
    for fragment in [&text[..], &packed[0], &packed[1]] {
        check(linked(fragment));
    }
    check(Work::from_draft(&text).ok());
});
