//! The names of `ndarray` and `nalgebra` that no sibling can describe.

#[derive(Clone, Copy, PartialEq)]
pub enum ArrayMacro {
    Ranges,
    Array,
    Matrix,
}

impl ArrayMacro {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "s" => Self::Ranges,
            "array" => Self::Array,
            "vector" | "dvector" | "matrix" | "dmatrix" => Self::Matrix,
            _ => return None,
        })
    }
}

/// A free function of `ndarray`.
#[derive(Clone, Copy, PartialEq)]
pub enum ArrayFunction {
    Vector,
    Matrix,
    /// It takes an axis and the arrays.
    Join,
}

impl ArrayFunction {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "arr1" => Self::Vector,
            "arr2" => Self::Matrix,
            "concatenate" | "stack" => Self::Join,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum ArrayConstructor {
    FromSizes,
    FromSizesAndElement,
}

impl ArrayConstructor {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "zeros" | "ones" | "eye" | "identity" => Self::FromSizes,
            "from_elem" | "from_element" | "repeat" => Self::FromSizesAndElement,
            _ => return None,
        })
    }
}

/// The `row` of `a.row_mut(i).assign(&b)`, given the names of the two methods.
pub fn overwritten_part<'v>(view: &'v str, write: &str) -> Option<&'v str> {
    const PARTS: [&str; 11] = [
        "row",
        "column",
        "slice",
        "index_axis",
        "diag",
        "rows",
        "columns",
        "view",
        "fixed_view",
        "fixed_rows",
        "fixed_columns",
    ];
    view.strip_suffix("_mut")
        .filter(|part| PARTS.contains(part) && matches!(write, "assign" | "copy_from"))
}
