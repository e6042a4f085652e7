//! The types and traits of std.

#[derive(Clone, Copy, PartialEq)]
pub enum StdType {
    Float,
    Integer,
    /// Any other primitive.
    Discrete,
    String,
    Vec,
    VecDeque,
    Option,
    Result,
    Pointer,
    Map,
    Clone,
    Iterator,
}

impl StdType {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "f32" | "f64" => Self::Float,
            "usize" | "u8" | "u16" | "u32" | "u64" | "u128" | "isize" | "i8" | "i16" | "i32"
            | "i64" | "i128" => Self::Integer,
            "bool" | "char" | "str" => Self::Discrete,
            "String" => Self::String,
            "Vec" => Self::Vec,
            "VecDeque" => Self::VecDeque,
            "Option" => Self::Option,
            "Result" => Self::Result,
            "Box" | "Rc" | "Arc" => Self::Pointer,
            "HashMap" | "BTreeMap" => Self::Map,
            "Clone" => Self::Clone,
            "Iterator" | "ExactSizeIterator" | "DoubleEndedIterator" => Self::Iterator,
            _ => return None,
        })
    }

    /// Whether its `new`, `from` or `clone` gives the argument's floats, laid out as they were.
    pub fn wraps(self) -> bool {
        matches!(
            self,
            Self::Pointer | Self::Vec | Self::VecDeque | Self::Clone
        )
    }

    pub fn has_capacity(self) -> bool {
        matches!(self, Self::Vec | Self::VecDeque | Self::String | Self::Map)
    }
}

/// The operators that a trait of std or of `num_traits` gives.
pub fn operators_of(name: &str) -> Vec<&'static str> {
    const BINARY: [&str; 5] = ["Add", "Sub", "Mul", "Div", "Rem"];
    const COMPOUND: [&str; 5] = [
        "AddAssign",
        "SubAssign",
        "MulAssign",
        "DivAssign",
        "RemAssign",
    ];
    match name {
        "Num" | "NumOps" | "NumRef" => BINARY.into(),
        "NumAssignOps" => COMPOUND.into(),
        "NumAssign" | "NumAssignRef" => [BINARY, COMPOUND].concat(),
        "Signed" => [&BINARY[..], &["Neg"]].concat(),
        "Zero" => vec!["Add"],
        "One" => vec!["Mul"],
        _ => BINARY
            .into_iter()
            .chain(COMPOUND)
            .chain(["Neg"])
            .filter(|own| *own == name)
            .collect(),
    }
}
