//! Large blocks ask for large pages. A fault for every 4 KiB can take longer than the derivative that fills them.

use alloc::vec::Vec;

/// For memory that is not touched yet. It is only advice, which the system may ignore.
#[inline]
pub(super) fn prefer_huge_pages(_start: *mut u8, _bytes: usize) {
    #[cfg(all(
        feature = "std",
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64"),
        not(miri)
    ))]
    {
        use core::ffi::{c_int, c_void};
        const HUGE_PAGE: usize = 2 << 20;
        const MADV_HUGEPAGE: c_int = 14;
        unsafe extern "C" {
            fn madvise(start: *mut c_void, bytes: usize, advice: c_int) -> c_int;
        }
        if _bytes >= 2 * HUGE_PAGE {
            let before = _start.addr().wrapping_neg() % HUGE_PAGE;
            let whole = (_bytes - before) / HUGE_PAGE * HUGE_PAGE;
            // SAFETY: this advice changes neither the contents of any memory nor who may use it.
            unsafe { madvise(_start.wrapping_add(before).cast(), whole, MADV_HUGEPAGE) };
        }
    }
}

/// `Vec::with_capacity`, for a result that may be large.
#[inline]
pub(crate) fn vec_with_room<T>(capacity: usize) -> Vec<T> {
    let mut items = Vec::<T>::with_capacity(capacity);
    prefer_huge_pages(items.as_mut_ptr().cast(), capacity * size_of::<T>());
    items
}
