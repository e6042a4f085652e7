//! Where a path leads. An item or an import that the module spells out is certain. Any other name is
//! declined if the crate may have given it another meaning, and else left for rustc to confirm.

use syn::Item;
use syn::visit::Visit;

use super::method::is_of_std;
use super::path::{Function, base_name};
use super::scope::Binding;
use super::{Evaluator, Outcome, decline};
use crate::among;
use crate::ir::Scalar;

pub const FLOAT_CONSTANTS: &str = "E PI TAU SQRT_2 LN_2 LN_10 LOG2_E LOG2_10 LOG10_E LOG10_2 FRAC_1_PI FRAC_2_PI \
    FRAC_1_SQRT_2 FRAC_2_SQRT_PI FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8";
/// As in the runtime's `fast::prelude`.
const PRELUDE: &str = "Vec drop Option None Some Result Err Ok Add AddAssign Div DivAssign Index IndexMut Mul \
    MulAssign Neg Not Sub SubAssign";
/// On numbers and sequences, the methods of these traits of std and `num_traits` are the types' own.
const KNOWN_BOUNDS: &str = "Fn FnMut FnOnce Copy Clone Sized Send Sync Default Debug Display From Into AsRef \
    PartialEq Eq PartialOrd Ord Iterator IntoIterator ExactSizeIterator DoubleEndedIterator Sum Product Add Sub \
    Mul Div Rem Neg AddAssign SubAssign MulAssign DivAssign Index IndexMut Float FloatConst Num NumAssign \
    NumAssignOps NumCast FromPrimitive ToPrimitive Zero One Real Differentiable";

#[derive(Clone, Copy, PartialEq)]
pub enum Namespace {
    Types,
    Values,
}

/// What the names of a path begin in.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// An item or a type parameter of an enclosing body.
    Body,
    Module,
    /// Std's prelude, the primitive types, and the evaluator's own functions.
    Prelude,
    Std,
    /// `differentiate`, under any name.
    Library,
    Libm,
    Unknown,
}

impl<'a> Evaluator<'a> {
    /// The names leave out that of a crate.
    pub(super) fn resolve(
        &mut self,
        path: &syn::Path,
        namespace: Namespace,
    ) -> (Origin, Vec<String>) {
        let segments = path.segments.iter();
        let mut names: Vec<String> = segments.map(|segment| segment.ident.to_string()).collect();
        if path.leading_colon.is_some() {
            return self.in_crate(names);
        }
        let (module, first) = (self.scope.module, names[0].clone());
        let namespace = if names.len() > 1 {
            Namespace::Types
        } else {
            namespace
        };
        let is_spelled_out = module.declares(&first) || module.imports.path_of(&first).is_some();
        let imported = match self.scope.find(&first, namespace).cloned() {
            Some(Binding::Import(path)) => path,
            Some(Binding::Type(own)) if let Some(name) = base_name(own) => vec![name],
            Some(Binding::Glob(glob)) => [&glob[..], &[first]].concat(),
            Some(Binding::Item(_) | Binding::TypeParameter(_)) => return (Origin::Body, names),
            Some(_) => return (Origin::Unknown, names),
            None if is_spelled_out => vec![first],
            None if let Some(path) = self.through_glob(&first) => path,
            None => return self.outside(names),
        };
        names.splice(..1, imported);
        // An import may begin with another, though not with itself.
        for _ in 0..4 {
            match module.imports.path_of(&names[0]) {
                // Values go by the names of their types, and std's have these.
                _ if self.is_in_users_code()
                    && is_of_std(&names[0])
                    && self.generics_of(&names[0]).is_some() =>
                {
                    break;
                }
                _ if module.declares(&names[0]) => return (Origin::Module, names),
                Some(path) if path[0] != names[0] => _ = names.splice(..1, path.to_vec()),
                _ => return self.outside(names),
            }
        }
        (Origin::Unknown, names)
    }

    /// For a path whose first name the module does not spell out.
    fn outside(&mut self, names: Vec<String>) -> (Origin, Vec<String>) {
        let (first, is_users) = (&names[0], self.is_in_users_code());
        // A module does not hide the primitive type of its name.
        let is_safe = *first == self.library_name
            || names.len() == 1 && Scalar::named(first).is_some() && !self.survey.has_type(first);
        if is_users && !is_safe && self.module.may_inherit(first) {
            return (Origin::Unknown, names);
        }
        if among(first, PRELUDE) && is_users {
            self.assumptions.name_is_from("__f::prelude", first);
        }
        if among(first, PRELUDE) || Scalar::named(first).is_some() || first.starts_with("__") {
            return (Origin::Prelude, names);
        }
        let (name, found) = (first.clone(), self.in_crate(names));
        if found.0 != Origin::Unknown {
            self.assumptions.names_a_crate(&name);
        }
        found
    }

    fn in_crate(&self, mut names: Vec<String>) -> (Origin, Vec<String>) {
        let origin = match names[0].as_str() {
            _ if names.len() == 1 => return (Origin::Unknown, names),
            "std" | "core" | "alloc" => Origin::Std,
            "libm" => Origin::Libm,
            name if name == self.library_name => Origin::Library,
            _ => return (Origin::Unknown, names),
        };
        names.remove(0);
        (origin, names)
    }

    /// The path of a name that one of the module's globs is known to have.
    pub(super) fn through_glob(&mut self, name: &str) -> Option<Vec<String>> {
        let module = self.scope.module;
        let provides =
            |glob: &&Vec<String>| match &glob.iter().map(String::as_str).collect::<Vec<_>>()[..] {
                ["std" | "core", "f32" | "f64", "consts"] => among(name, FLOAT_CONSTANTS),
                [root] | [root, "prelude"] if *root == self.library_name => {
                    among(name, "relu sigmoid softplus detach")
                }
                [owner] if let Some(Item::Enum(item)) = module.item(owner) => {
                    item.variants.iter().any(|variant| variant.ident == name)
                }
                _ => false,
            };
        let glob = module
            .imports
            .globs
            .iter()
            .find(provides)
            .filter(|_| !module.may_hide(name))?;
        self.assumptions.name_is_from(&glob.join("::"), name);
        Some([&glob[..], &[name.to_owned()]].concat())
    }

    /// Whether a name in lower case, in a pattern that may fail, is a new variable and no constant.
    pub(super) fn is_binder(&mut self, name: &str) -> bool {
        let (module, survey) = (self.module, self.survey);
        let is_foreign = |path: &[String]| !among(&path[0], "std core alloc");
        let may_be_constant = match self.scope.get(name) {
            Some(Binding::Variable(_)) => return true,
            Some(Binding::Item(item)) => matches!(item, Item::Const(_)),
            Some(Binding::Import(path)) => is_foreign(path),
            _ => {
                module.declares_constant(name)
                    || module.imports.path_of(name).is_some_and(is_foreign)
                    || module.may_inherit(name) && survey.constants.contains(name)
                    || self.through_glob(name).is_some()
            }
        };
        self.assumptions.pattern_binds(name);
        !may_be_constant
    }

    /// A method of a type parameter is that of its bounds, which the evaluator does not look at.
    pub(super) fn check_bounds(&self, function: &Function) -> Outcome<()> {
        let is_known = |path: &&Vec<String>| {
            let name = &path[path.len() - 1];
            let root = &self.module.imports.path_of(&path[0]).unwrap_or(path)[0];
            let is_foreign =
                root != name && !among(root, "std core num_traits num crate super self");
            self.module.declares(name)
                || (among(name, KNOWN_BOUNDS) || self.survey.traits.contains_key(name))
                    && (!is_foreign || *root == self.library_name)
        };
        match bounds(function).iter().find(|path| !is_known(path)) {
            Some(path) => Err(decline(&format!(
                "it has the bound `{}`, whose methods are not known here",
                path.join("::")
            ))),
            None => Ok(()),
        }
    }
}

/// The paths of the traits that bound the types in a function's signature.
pub fn bounds(function: &Function) -> Vec<Vec<String>> {
    let mut bounds = Bounds(Vec::new());
    bounds.visit_signature(function.signature);
    function
        .block
        .iter()
        .for_each(|block| bounds.visit_generics(&block.generics));
    bounds.0
}

struct Bounds(Vec<Vec<String>>);

impl Visit<'_> for Bounds {
    fn visit_trait_bound(&mut self, bound: &syn::TraitBound) {
        let names = bound
            .path
            .segments
            .iter()
            .map(|segment| segment.ident.to_string());
        self.0.push(names.collect());
    }
}
