//! A variant's shadow is found by the name that is written, so that must be the variant's own.

use crate::protocol::{Probe, Variants};

pub trait IsEnum<T: Variants + ?Sized> {
    #[inline]
    fn is_enum(&self) -> bool {
        true
    }

    #[inline]
    fn only_for_enums(&self) {}

    #[inline]
    #[track_caller]
    fn confirm_variant(&self, value: &T, written: &str) {
        let own = value.variant_name();
        assert!(
            own == written,
            "#[differentiate] cannot follow the variant `{own}` under the name `{written}`: write its own name"
        );
    }
}

pub trait IsNoEnum {
    #[inline]
    fn is_enum(&self) -> bool {
        false
    }

    fn only_for_enums(&self) -> ! {
        unreachable!("only called after `is_enum`")
    }

    #[inline]
    fn confirm_variant<T: ?Sized>(&self, _: &T, _: &str) {}
}

impl<T: Variants + ?Sized> IsEnum<T> for Probe<T> {}
impl<T: ?Sized> IsNoEnum for &Probe<T> {}

/// What a pattern finds in [`OK`] if its `Ok` is std's `Err`.
pub struct ErrIsImportedAsOk;

pub const OK: Result<(), ErrIsImportedAsOk> = Ok(());

/// Runs a check on a value where it is made, which leaves it the type that is expected there.
#[inline(always)]
pub fn inspected<T>(value: T, check: impl FnOnce(&T)) -> T {
    check(&value);
    value
}
