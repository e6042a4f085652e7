//! What can be told of a type from the function's own text. It picks faster and plainer code;
//! whatever is `Unknown` is left to rustc's trait dispatch.

use syn::{GenericArgument, Ident, PathArguments, Type, TypeParamBound};

use crate::known::StdType;

#[derive(Clone, Default, PartialEq)]
pub enum Ty {
    #[default]
    Unknown,
    /// With the name of its type, unless that is left to inference.
    Float(Option<Ident>),
    Int,
    /// Any other type without floats: `bool`, `char`, a string.
    Discrete,
    /// A slice, an array or a `Vec`.
    Sequence(Box<Ty>),
    /// An `Option`, or the `Ok` side of a `Result`.
    Optional(Box<Ty>),
    /// A `HashMap` or a `BTreeMap`, with the type of its values.
    Map(Box<Ty>),
    Iterator(Box<Ty>),
    Tuple(Vec<Ty>),
    Shared(Box<Ty>),
    Exclusive(Box<Ty>),
}

impl Ty {
    pub const UNIT: Ty = Ty::Tuple(Vec::new());

    /// Reads a written type. `floats` are the type parameters that are floats.
    pub fn of(ty: &Type, floats: &[Ident]) -> Ty {
        let of = |ty| Ty::of(ty, floats);
        match ty {
            Type::Paren(inner) => of(&inner.elem),
            Type::Group(inner) => of(&inner.elem),
            Type::Reference(to) => of(&to.elem).borrowed(to.mutability.is_some()),
            Type::Slice(slice) => of(&slice.elem).sequence(),
            Type::Array(array) => of(&array.elem).sequence(),
            Type::Tuple(tuple) => Ty::Tuple(tuple.elems.iter().map(of).collect()),

            Type::Path(path) if path.qself.is_none() => Ty::of_path(&path.path, floats),
            _ => Ty::Unknown,
        }
    }

    pub fn of_path(path: &syn::Path, floats: &[Ident]) -> Ty {
        if let Some(last) = path.segments.last()
            && StdType::named(&last.ident.to_string()) == Some(StdType::Map)
        {
            let value = arguments(&last.arguments).nth(1);
            return Ty::Map(Box::new(value.map_or(Ty::Unknown, |ty| Ty::of(ty, floats))));
        }
        let (Some(last), 1) = (path.segments.last(), path.segments.len()) else {
            return Ty::Unknown;
        };
        let argument = || {
            arguments(&last.arguments)
                .next()
                .map_or(Ty::Unknown, |ty| Ty::of(ty, floats))
        };
        match StdType::named(&last.ident.to_string()) {
            Some(StdType::Vec) => argument().sequence(),
            Some(StdType::Option | StdType::Result) => argument().optional(),
            _ => Ty::named(&last.ident, floats),
        }
    }

    pub fn named(name: &Ident, floats: &[Ident]) -> Ty {
        match StdType::named(&name.to_string()) {
            Some(StdType::Float) => Ty::Float(Some(name.clone())),
            Some(StdType::Discrete | StdType::String) => Ty::Discrete,
            Some(StdType::Integer) => Ty::Int,
            _ if floats.contains(name) => Ty::Float(Some(name.clone())),
            _ => Ty::Unknown,
        }
    }

    pub fn of_bounds<'a>(
        mut bounds: impl Iterator<Item = &'a TypeParamBound>,
        floats: &[Ident],
    ) -> Ty {
        let iterator = |bound: &TypeParamBound| {
            let TypeParamBound::Trait(bound) = bound else {
                return None;
            };
            let last = bound.path.segments.last()?;
            let item = arguments(&last.arguments)
                .next()
                .map_or(Ty::Unknown, |ty| Ty::of(ty, floats));
            (StdType::named(&last.ident.to_string()) == Some(StdType::Iterator))
                .then(|| Ty::Iterator(Box::new(item)))
        };
        bounds.find_map(iterator).unwrap_or_default()
    }

    pub fn sequence(self) -> Ty {
        Ty::Sequence(Box::new(self))
    }

    pub fn optional(self) -> Ty {
        Ty::Optional(Box::new(self))
    }

    pub fn borrowed(self, exclusive: bool) -> Ty {
        if exclusive {
            Ty::Exclusive(Box::new(self))
        } else {
            Ty::Shared(Box::new(self))
        }
    }

    /// Behind one `*`.
    pub fn target(&self) -> Ty {
        match self {
            Ty::Shared(inner) | Ty::Exclusive(inner) => (**inner).clone(),
            _ => Ty::Unknown,
        }
    }

    /// Behind every reference.
    pub fn peeled(&self) -> &Ty {
        match self {
            Ty::Shared(inner) | Ty::Exclusive(inner) => inner.peeled(),
            other => other,
        }
    }

    pub fn references(&self) -> usize {
        match self {
            Ty::Shared(inner) | Ty::Exclusive(inner) => 1 + inner.references(),
            _ => 0,
        }
    }

    /// What a sequence, an option or an iterator holds.
    pub fn element(&self) -> Ty {
        match self.peeled() {
            Ty::Sequence(inner) | Ty::Optional(inner) | Ty::Iterator(inner) => (**inner).clone(),
            _ => Ty::Unknown,
        }
    }

    /// What a `for` loop over this yields.
    pub fn item(&self) -> Ty {
        match (self, self.peeled()) {
            (_, Ty::Iterator(item)) => (**item).clone(),
            (Ty::Shared(_), Ty::Sequence(_)) => self.element().borrowed(false),
            (Ty::Exclusive(_), _) => self.element().borrowed(true),
            (Ty::Shared(_), _) => Ty::Unknown,
            _ => self.element(),
        }
    }

    pub fn field(&self, position: usize) -> Ty {
        match self.peeled() {
            Ty::Tuple(fields) => fields.get(position).cloned().unwrap_or_default(),
            _ => Ty::Unknown,
        }
    }

    pub fn is_float(&self) -> bool {
        matches!(self.peeled(), Ty::Float(_))
    }

    pub fn is_int(&self) -> bool {
        matches!(self.peeled(), Ty::Int)
    }

    pub fn is_sequence(&self) -> bool {
        matches!(self.peeled(), Ty::Sequence(_))
    }

    /// Whether it is a shared reference to what may be more than a number.
    pub fn is_large_reference(&self) -> bool {
        matches!(self, Ty::Shared(_)) && !self.is_float() && !self.is_inert()
    }

    /// Whether only rustc can find most of its methods.
    pub fn is_unknown(&self) -> bool {
        matches!(self.peeled(), Ty::Unknown | Ty::Map(_))
    }

    /// Whether any part of the type passes `test`.
    pub fn any(&self, test: &impl Fn(&Ty) -> bool) -> bool {
        test(self)
            || match self {
                Ty::Sequence(inner)
                | Ty::Optional(inner)
                | Ty::Map(inner)
                | Ty::Iterator(inner)
                | Ty::Shared(inner)
                | Ty::Exclusive(inner) => inner.any(test),
                Ty::Tuple(fields) => fields.iter().any(|field| field.any(test)),
                _ => false,
            }
    }

    pub fn has_floats(&self) -> bool {
        self.any(&|ty| matches!(ty, Ty::Float(_)))
    }

    pub fn has_unknown(&self) -> bool {
        self.any(&|ty| *ty == Ty::Unknown)
    }

    pub fn has_exclusive(&self) -> bool {
        self.any(&|ty| matches!(ty, Ty::Exclusive(_)))
    }

    /// Whether it surely holds no float. The error of a `Result` might, so an option never counts.
    pub fn is_inert(&self) -> bool {
        !self.any(&|ty| matches!(ty, Ty::Unknown | Ty::Float(_) | Ty::Optional(_)))
    }

    /// Floats in sequences alone, to any depth.
    pub fn is_floats(&self) -> bool {
        matches!(self, Ty::Sequence(inner) if matches!(**inner, Ty::Float(Some(_))) || inner.is_floats())
    }

    /// This type, with its gaps filled from another description of it.
    pub fn refined(self, other: &Ty) -> Ty {
        let inner = |ty: Box<Ty>, other: &Ty| Box::new(ty.refined(other));
        match (self, other) {
            (Ty::Unknown, _) | (Ty::Float(None), Ty::Float(_)) => other.clone(),
            (Ty::Sequence(ty), Ty::Sequence(other)) => Ty::Sequence(inner(ty, other)),
            (Ty::Optional(ty), Ty::Optional(other)) => Ty::Optional(inner(ty, other)),
            (Ty::Map(ty), Ty::Map(other)) => Ty::Map(inner(ty, other)),
            (Ty::Shared(ty), Ty::Shared(other))
                if !other.is_unknown() && other.references() == 0 =>
            {
                Ty::Shared(inner(ty, other))
            }
            (Ty::Tuple(fields), Ty::Tuple(others)) if fields.len() == others.len() => Ty::Tuple(
                fields
                    .into_iter()
                    .zip(others)
                    .map(|(ty, other)| ty.refined(other))
                    .collect(),
            ),
            (ty, _) => ty,
        }
    }

    /// The result of an arithmetic operator.
    pub fn arithmetic(&self, other: &Ty) -> Ty {
        match (self.peeled(), other.peeled()) {
            (left @ Ty::Float(_), right @ Ty::Float(_)) => left.clone().refined(right),
            (Ty::Int, Ty::Int) => Ty::Int,
            _ => Ty::Unknown,
        }
    }
}

fn arguments(arguments: &PathArguments) -> impl Iterator<Item = &Type> {
    let angled = match arguments {
        PathArguments::AngleBracketed(angled) => Some(&angled.args),
        _ => None,
    };
    (angled.into_iter().flatten()).filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        GenericArgument::AssocType(item) => Some(&item.ty),
        _ => None,
    })
}
