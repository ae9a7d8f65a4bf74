//! Settings of the allocator and the kernel that spare a long module page faults. They exist only on Linux.

use std::mem::MaybeUninit;

/// glibc grows a thread's heap by one page at a time, and each step stalls the page faults of the other threads.
/// That costs a long module a tenth of its time. Pages that are never touched take no memory.
#[cfg(target_env = "gnu")]
#[expect(unsafe_code, reason = "glibc's settings have only a C interface")]
pub fn grow_heaps_in_large_steps() {
    // SAFETY: The call takes two integers, and no other thread runs yet.
    unsafe { libc::mallopt(libc::M_TOP_PAD, 16 << 20) };
}

/// Asks for huge pages behind a buffer that is about to be filled whole. With small ones, most of the time of reading a
/// long file goes to page faults. A kernel that has none ignores or refuses this.
#[expect(unsafe_code, reason = "`madvise` has only a C interface")]
pub fn prefer_huge_pages(buffer: &mut [MaybeUninit<u8>]) {
    const HUGE_PAGE: usize = 2 << 20;
    if let Some(aligned) = buffer.get_mut(buffer.as_ptr().align_offset(HUGE_PAGE)..) {
        let length = aligned.len() / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: The range lies in the buffer, and this advice changes neither its bytes nor its access rights.
        unsafe { libc::madvise(aligned.as_mut_ptr().cast(), length, libc::MADV_HUGEPAGE) };
    }
}
