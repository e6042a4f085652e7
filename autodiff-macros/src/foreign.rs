//! The names of other crates that the compiler has to know. Their derivatives are in the runtime,
//! and none means anything unless its feature is on.

use proc_macro2::Span;
use syn::{GenericArgument, Lifetime, PathArguments, Type, parse_quote};

use crate::signature::types;
use crate::words::among;

/// Whether the runtime has `ndarray`, `nalgebra` or `num-complex`.
pub const HAS_ARRAYS: bool = cfg!(feature = "arrays");

/// Whether `libm` has a function like this, with a rule.
pub fn is_libm_function(name: &str, arity: usize) -> bool {
    const BY_ARITY: [&str; 3] = [
        "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs floor j0 j1 \
         lgamma log log10 log1p log2 rint round sin sincos sinh sqrt tan tanh tgamma trunc y0 y1",
        "atan2 copysign fdim fmax fmin fmod hypot jn ldexp pow remainder scalbn yn",
        "fma",
    ];
    let is_among = |names: &&str| {
        among(name, names) || name.strip_suffix('f').is_some_and(|of| among(of, names))
    };
    cfg!(feature = "libm") && BY_ARITY.get(arity.wrapping_sub(1)).is_some_and(is_among)
}

/// Whether `owner::name` looks like a constructor that takes floats.
pub fn is_constructor(owner: &str, name: &str) -> bool {
    const DISTINCTIVE: &str = "from_vec from_elem from_iter from_shape from_shape_vec from_diag linspace from_element \
        from_iterator from_row_slice from_column_slice from_columns from_rows from_diagonal from_diagonal_element \
        from_polar cis arr1 arr2 concatenate stack";
    // Also fits the usual aliases, such as `Vec3` and `C64`.
    let is_sized = owner.starts_with(['A', 'C', 'M', 'R', 'V'])
        && owner.contains(|letter: char| letter.is_ascii_digit());
    let is_known = is_sized || is_array(owner) || among(owner, "Complex Cholesky LU QR");
    HAS_ARRAYS && (among(name, DISTINCTIVE) || is_known && among(name, "new from repeat"))
}

/// Whether `ndarray` or `nalgebra` has an array type of this name.
pub fn is_array(name: &str) -> bool {
    const FAMILIES: &str =
        "Array ArrayD ArcArray ArrayView DMatrix DVector RowDVector SMatrix SVector";
    HAS_ARRAYS && among(family(name), FAMILIES)
}

/// Whether this is a type of `nalgebra` without derivatives. Only the fallback on any type refuses
/// its functions in plain words.
pub fn lacks_rules(name: &str) -> bool {
    const GEOMETRY: &str =
        "Isometry Point Quaternion Rotation Similarity Translation Unit UnitComplex UnitQuaternion";
    HAS_ARRAYS && among(family(name), GEOMETRY)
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

/// Whether arrays have a method of this name that borrows nothing mutably.
pub fn only_reads(name: &str) -> bool {
    const READERS: &str = "nrows ncols ndim dim raw_dim shape len_of view t row column rows columns index_axis slice \
        diag broadcast to_shape flatten select outer_iter axis_iter indexed_iter row_iter column_iter fixed_view \
        fixed_rows fixed_columns transpose diagonal clone_owned sum product mean sum_axis mean_axis dot norm \
        norm_squared magnitude normalize trace determinant try_inverse lu qr cholesky reversed_axes insert_axis \
        permuted_axes";
    HAS_ARRAYS && among(name, READERS)
}

pub fn is_unsized(ty: &Type) -> bool {
    let is_reference = |last: &syn::PathSegment| last.ident.to_string().starts_with("ArrayRef");
    HAS_ARRAYS && types::last_segment(ty).is_some_and(is_reference)
}

/// Spells out the lifetime of a view, which is mostly left unwritten, as in `ArrayView1<f64>`.
pub fn show_view_lifetimes(ty: &mut Type) {
    const VIEWS: &str = "ArrayView ArrayViewD CowArray DMatrixView DVectorView MatrixView SMatrixView SVectorView \
        VectorView";
    types::rewrite(ty, &mut |inner| {
        if let Type::Path(path) = inner
            && let Some(last) = path.path.segments.last_mut()
            && let PathArguments::AngleBracketed(given) = &mut last.arguments
            && !matches!(given.args.first(), Some(GenericArgument::Lifetime(_)))
        {
            let name = last.ident.to_string();
            if HAS_ARRAYS && among(family(&name), VIEWS) {
                let elided = Lifetime::new("'_", Span::call_site());
                given.args.insert(0, parse_quote!(#elided));
            }
        }
    });
}
