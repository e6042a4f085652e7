//! The names of `ndarray`, `nalgebra` and `num-complex`.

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

/// Whether `name` is that of an array type, whatever its size.
pub fn is_array_type(name: &str) -> bool {
    matches!(
        family(name),
        "Array"
            | "ArrayD"
            | "ArcArray"
            | "ArrayView"
            | "DMatrix"
            | "DVector"
            | "RowDVector"
            | "SMatrix"
            | "SVector"
    )
}

/// Whether it is that of a type with a lifetime that is mostly left unwritten, as in `ArrayView1<f64>`.
pub fn is_view_type(name: &str) -> bool {
    matches!(
        family(name),
        "ArrayView"
            | "ArrayViewD"
            | "CowArray"
            | "DMatrixView"
            | "DVectorView"
            | "MatrixView"
            | "SMatrixView"
            | "SVectorView"
            | "VectorView"
    )
}

/// Whether it is that of a type of `nalgebra` without derivatives.
pub fn is_geometry_type(name: &str) -> bool {
    matches!(
        family(name),
        "Isometry"
            | "Point"
            | "Quaternion"
            | "Rotation"
            | "Similarity"
            | "Translation"
            | "Unit"
            | "UnitComplex"
            | "UnitQuaternion"
    )
}

/// A type's name without its size.
fn family(name: &str) -> &str {
    let (family, size) = name.split_at(
        name.find(|letter: char| letter.is_ascii_digit())
            .unwrap_or(name.len()),
    );
    if size
        .chars()
        .all(|letter| letter.is_ascii_digit() || letter == 'x')
    {
        family
    } else {
        name
    }
}

/// Whether `owner::name` looks like a constructor that takes floats.
pub fn is_array_constructor(owner: &str, name: &str) -> bool {
    // Also fits the usual aliases, such as `Vec3` and `C64`.
    let is_sized = owner.starts_with(['A', 'C', 'M', 'R', 'V'])
        && owner.contains(|letter: char| letter.is_ascii_digit());
    match name {
        "new" | "from" | "repeat" => {
            is_sized
                || is_array_type(owner)
                || matches!(
                    owner,
                    "Complex" | "Cholesky" | "LU" | "QR" | "SVD" | "SymmetricEigen"
                )
        }
        "from_vec"
        | "from_elem"
        | "from_iter"
        | "from_shape"
        | "from_shape_vec"
        | "from_diag"
        | "linspace"
        | "from_element"
        | "from_iterator"
        | "from_row_slice"
        | "from_column_slice"
        | "from_columns"
        | "from_rows"
        | "from_diagonal"
        | "from_diagonal_element"
        | "from_polar"
        | "cis"
        | "arr1"
        | "arr2"
        | "concatenate"
        | "stack" => true,
        _ => false,
    }
}

/// Whether arrays have a method of this name that borrows nothing mutably.
pub fn is_array_reader(name: &str) -> bool {
    matches!(
        name,
        "nrows"
            | "ncols"
            | "ndim"
            | "dim"
            | "raw_dim"
            | "shape"
            | "len_of"
            | "view"
            | "t"
            | "row"
            | "column"
            | "rows"
            | "columns"
            | "index_axis"
            | "slice"
            | "diag"
            | "broadcast"
            | "to_shape"
            | "flatten"
            | "select"
            | "outer_iter"
            | "axis_iter"
            | "indexed_iter"
            | "row_iter"
            | "column_iter"
            | "fixed_view"
            | "fixed_rows"
            | "fixed_columns"
            | "transpose"
            | "diagonal"
            | "clone_owned"
            | "sum"
            | "product"
            | "mean"
            | "sum_axis"
            | "mean_axis"
            | "dot"
            | "norm"
            | "norm_squared"
            | "magnitude"
            | "normalize"
            | "trace"
            | "determinant"
            | "try_inverse"
            | "lu"
            | "qr"
            | "cholesky"
            | "symmetric_eigen"
            | "symmetric_eigenvalues"
            | "svd"
            | "singular_values"
            | "reversed_axes"
            | "insert_axis"
            | "permuted_axes"
    )
}
