//! Repetition over the sizes of tuples.

/// Calls `$each!` for every size from 0 to 24, with an index and two type names per element.
macro_rules! for_each_arity {
    ($each:ident) => {
        for_each_prefix!($each []
            0 A0 B0 1 A1 B1 2 A2 B2 3 A3 B3 4 A4 B4 5 A5 B5 6 A6 B6 7 A7 B7
            8 A8 B8 9 A9 B9 10 A10 B10 11 A11 B11 12 A12 B12 13 A13 B13 14 A14 B14 15 A15 B15
            16 A16 B16 17 A17 B17 18 A18 B18 19 A19 B19 20 A20 B20 21 A21 B21 22 A22 B22 23 A23 B23
        );
    };
}

/// The same for the tuples that users write: sizes 1 to 12, as far as std's own impls go.
macro_rules! for_each_tuple {
    ($each:ident) => {
        for_each_prefix!($each [0 A0 B0]
            1 A1 B1 2 A2 B2 3 A3 B3 4 A4 B4 5 A5 B5 6 A6 B6 7 A7 B7 8 A8 B8 9 A9 B9 10 A10 B10 11 A11 B11
        );
    };
}

macro_rules! for_each_prefix {
    ($each:ident [$($prefix:tt)*]) => { $each!($($prefix)*); };
    ($each:ident [$($prefix:tt)*] $index:tt $a:ident $b:ident $($rest:tt)*) => {
        $each!($($prefix)*);
        for_each_prefix!($each [$($prefix)* $index $a $b] $($rest)*);
    };
}
