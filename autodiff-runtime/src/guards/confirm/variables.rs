//! A macro that is not expanded is taken to declare none of the variables that it is given.

#[inline]
pub fn address_of<T>(variable: &T) -> *const () {
    core::ptr::from_ref(variable).cast()
}

/// The addresses are those that some names have before the macro, and after it.
#[inline]
#[track_caller]
pub fn same_variables<const N: usize>(before: [*const (); N], after: [*const (); N]) {
    assert!(
        before == after,
        "#[differentiate] cannot follow a macro that declares a variable again: give the new one another name, in a `let` of its own"
    );
}
