//! Making rustc put off a bound until it has inferred a type.

/// `<A as Known<T>>::Then` is `T`, but only once `A` is known. Asked of unknown operands, an
/// operator's bound would have rustc try a generic impl such as `V<T> + V<T>` on ever larger types.
pub trait Known<T> {
    type Then;
}

impl<A: ?Sized, T> Known<T> for A {
    type Then = T;
}
