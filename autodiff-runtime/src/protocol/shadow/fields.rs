//! The fields of tuple shadows, as methods like those of derived shadows.

use crate::protocol::NoGradient;

macro_rules! field_traits {
    ($($index:tt)*) => { pastey::paste! {$(
        pub trait [<TupleField $index>] {
            type Field;
            fn [<field_ $index>](&mut self) -> &mut Self::Field;
        }

        impl [<TupleField $index>] for NoGradient {
            type Field = Self;
            #[inline]
            fn [<field_ $index>](&mut self) -> &mut Self { self }
        }
    )*}};
}
field_traits!(0 1 2 3 4 5 6 7 8 9 10 11);

macro_rules! tuple_field {
    ([$($All:ident)*] $index:tt $S:ident) => { pastey::paste! {
        impl<$($All),*> [<TupleField $index>] for ($($All,)*) {
            type Field = $S;
            #[inline]
            fn [<field_ $index>](&mut self) -> &mut $S { &mut self.$index }
        }
    }};
}

macro_rules! tuple_fields {
    (@each $all:tt $($index:tt $S:ident)*) => { $(tuple_field!($all $index $S);)* };
    ($($index:tt $S:ident $_other:ident)*) => { tuple_fields!(@each [$($S)*] $($index $S)*); };
}
for_each_tuple!(tuple_fields);
