//! Name resolution: what a path in an expression, a pattern or a type refers to.

use std::rc::Rc;

use quote::ToTokens;
use syn::{Attribute, ImplItem, Item, ItemEnum, ItemImpl, ItemStruct};

use super::scope::{Binding, Scope};
use super::types::{Class, Shape, TypeId};
use super::value::Value;
use super::{Evaluator, Outcome, Stop, decline};
use crate::among;
use crate::ir::{Literal, Scalar};
use crate::source::has_attribute;

const FLOAT_CONSTANTS: &str = "E PI TAU SQRT_2 LN_2 LN_10 LOG2_E LOG2_10 LOG10_E LOG10_2 FRAC_1_PI FRAC_2_PI FRAC_1_SQRT_2 \
    FRAC_2_SQRT_PI FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8";

pub enum Callee<'a> {
    Defined(Function<'a>),
    Struct(&'a ItemStruct),
    Variant(&'a ItemEnum, usize),
    /// A method of std, called through its type's path.
    Method(String, Option<TypeId>),
    /// `f64::from`; `T::from` also wraps its result in `Some`.
    Conversion {
        to: TypeId,
        is_optional: bool,
    },
    Literal(TypeId, u64),
    /// Of the struct with this name.
    Default(String),
    Foreign(String),
    Intrinsic(String),
}

#[derive(Clone)]
pub struct Function<'a> {
    pub signature: &'a syn::Signature,
    pub body: &'a syn::Block,
    pub scope: Scope<'a>,
    pub block: Option<&'a ItemImpl>,
    /// Whether it lacks `#[differentiate]`. Its derivative is then a rule's, if it has one.
    pub is_plain: bool,
}

pub fn unknown(path: &dyn ToTokens) -> Stop {
    let name = path.to_token_stream().to_string().replace(' ', "");
    decline(&format!(
        "it uses `{name}`, which is neither known from std nor declared in the same module"
    ))
}

fn is_annotated(attributes: &[Attribute]) -> bool {
    has_attribute(attributes, "differentiate", "")
}

/// The last name of a type's path, behind its references.
pub fn base_name(ty: &syn::Type) -> Option<String> {
    match ty {
        syn::Type::Reference(reference) => base_name(&reference.elem),
        syn::Type::Path(path) if path.qself.is_none() && path.path.segments.len() == 1 => {
            Some(path.path.segments[0].ident.to_string())
        }
        _ => None,
    }
}

impl<'a> Evaluator<'a> {
    /// The struct or the enum that values of this name belong to.
    pub(super) fn declaration(&self, name: &str) -> Option<&'a Item> {
        if among(name, "Option Result Ordering") {
            self.library.item(name)
        } else {
            self.module.item(name)
        }
    }

    /// The names of a path, with imports followed. A path into std is cut to its last two, after `std`.
    pub(super) fn canonical(&self, path: &syn::Path) -> Vec<String> {
        let mut names: Vec<String> = path
            .segments
            .iter()
            .map(|segment| segment.ident.to_string())
            .collect();
        let module = self.scope.module;
        let imported = match self.scope.get(&names[0]) {
            _ if path.leading_colon.is_some() => None,
            Some(Binding::Import(path)) => Some(path.clone()),
            Some(Binding::Type(own)) => base_name(own).map(|name| vec![name]),
            Some(Binding::Item(_) | Binding::TypeParameter(_)) => return names,
            _ if self.scope.has_own_glob()
                && among(&names[0], FLOAT_CONSTANTS)
                && (module.declares(&names[0]) || module.imports.path_of(&names[0]).is_some()) =>
            {
                return vec!["?".to_owned()];
            }
            _ if module.declares(&names[0]) => return names,
            _ => module
                .imports
                .path_of(&names[0])
                .map(<[String]>::to_vec)
                .or_else(|| self.through_glob(&names[0])),
        };
        if let Some(imported) = imported {
            names.splice(..1, imported);
        }
        if names.len() > 1 && among(&names[0], "core alloc") {
            names[0] = "std".to_owned();
        }
        names
    }

    fn through_glob(&self, name: &str) -> Option<Vec<String>> {
        let module = self.scope.module;
        let provides = |glob: &&[String]| match (glob.first()?.as_str(), glob.last()?.as_str()) {
            ("std" | "core", "consts") => Some(among(name, FLOAT_CONSTANTS)),
            ("differentiate", "prelude" | "differentiate") => {
                Some(among(name, "relu sigmoid softplus detach"))
            }
            (_, owner) if let (1, Some(Item::Enum(item))) = (glob.len(), module.item(owner)) => {
                Some(item.variants.iter().any(|variant| variant.ident == name))
            }
            _ => None,
        };
        let glob = self
            .scope
            .globs()
            .find(|glob| provides(glob) == Some(true) && !module.may_declare(name))?;
        Some([glob, &[name.to_owned()]].concat())
    }

    /// The value of a path that is no variable.
    pub(super) fn item_value(&mut self, path: &syn::Path) -> Outcome<Value<'a>> {
        let names = self.canonical(path);
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let callee = match names[..] {
            [name] if let Some(Binding::Item(item)) = self.scope.get(name) => {
                return self.declared_value(item, self.scope.of_item(name), false, path);
            }
            [name] if let Some(item) = self.scope.module.item(name) => {
                return self.declared_value(item, Scope::of(self.scope.module), true, path);
            }
            [name] if self.scope.module.declares(name) => None,
            [name @ ("None" | "Some")] => self.variant("Option", name),
            [name @ ("Ok" | "Err")] => self.variant("Result", name),
            [name] if name.starts_with("__") || name == "drop" => Some(
                self.library_function(name)
                    .map_or(Callee::Intrinsic(name.to_owned()), Callee::Defined),
            ),
            ["std", float, "consts", name] | [float, "consts", name]
                if among(name, FLOAT_CONSTANTS) && among(float, "f32 f64") =>
            {
                return self.named_number(float, &format!("::core::{float}::consts::{name}"));
            }
            ["std", number, name] | [number, name]
                if among(
                    name,
                    "MIN MAX INFINITY NEG_INFINITY EPSILON NAN MIN_POSITIVE",
                ) && Scalar::named(number).is_some() =>
            {
                return self.named_number(number, &format!("{number}::{name}"));
            }
            ["differentiate", .., name] => self
                .library_function(&format!("differentiate_{name}"))
                .map(Callee::Defined),
            ["libm", name] if among(name, "lgamma tgamma erf erfc") => {
                Some(Callee::Foreign(format!("libm::{name}")))
            }
            [owner, name] if let Some(Binding::TypeParameter(ty)) = self.scope.get(owner) => {
                self.generic_function(*ty, name)?
            }
            [owner, name] if self.scope.module.declares(owner) => {
                return self
                    .associated_value(owner, name)
                    .unwrap_or_else(|| Err(unknown(path)));
            }
            ["std", .., owner, name]
            | [
                owner
                @ ("Vec" | "Option" | "f32" | "f64" | "usize" | "i32" | "i64" | "u32" | "u64"),
                name,
            ] => self.std_function(owner, name),
            _ => None,
        };
        callee.map_or_else(|| Err(unknown(path)), |callee| self.callee_value(callee))
    }

    /// A function, unless it is a constructor without fields.
    fn callee_value(&mut self, callee: Callee<'a>) -> Outcome<Value<'a>> {
        match callee {
            Callee::Struct(ItemStruct {
                fields: syn::Fields::Unit,
                ..
            }) => self.call(&callee, Vec::new()),
            Callee::Variant(item, position)
                if matches!(item.variants[position].fields, syn::Fields::Unit) =>
            {
                self.call(&callee, Vec::new())
            }
            other => Ok(Value::Function(Rc::new(other))),
        }
    }

    fn declared_value(
        &mut self,
        item: &'a Item,
        scope: Scope<'a>,
        is_nameable: bool,
        path: &syn::Path,
    ) -> Outcome<Value<'a>> {
        match item {
            Item::Fn(function) => {
                let is_plain =
                    !is_annotated(&function.attrs) && !std::ptr::eq(scope.module, self.library);
                self.callee_value(Callee::Defined(Function {
                    signature: &function.sig,
                    body: &function.block,
                    scope,
                    block: None,
                    is_plain,
                }))
            }
            Item::Struct(item) => self.callee_value(Callee::Struct(item)),
            Item::Const(constant) => self.constant(
                &constant.ty,
                &constant.expr,
                scope,
                is_nameable.then(|| constant.ident.to_string()),
            ),
            Item::Static(item) if matches!(item.mutability, syn::StaticMutability::None) => self
                .in_scope(scope, |this| {
                    this.input(&item.ty, Err(item.ident.to_string()), false)
                }),
            _ => Err(unknown(path)),
        }
    }

    /// A table is read by its name. Anything else is worked out, which may settle a loop's length.
    fn constant(
        &mut self,
        ty: &'a syn::Type,
        value: &'a syn::Expr,
        scope: Scope<'a>,
        name: Option<String>,
    ) -> Outcome<Value<'a>> {
        self.in_scope(scope, |this| {
            let written = this.written_type(ty)?;
            match name.filter(|_| !this.types.regions(written).is_empty()) {
                Some(name) => this.input(ty, Err(name), false),
                None => this.expr(value).and_then(|value| this.ascribe(value, ty)),
            }
        })
    }

    fn named_number(&mut self, ty: &str, code: &str) -> Outcome<Value<'a>> {
        let ty = self
            .types
            .scalar(Scalar::named(ty).ok_or_else(|| unknown(&code))?);
        Ok(Value::Scalar(self.literal(ty, Literal::Code(code.into()))))
    }

    fn variant(&self, owner: &str, name: &str) -> Option<Callee<'a>> {
        let Item::Enum(item) = self.declaration(owner)? else {
            return None;
        };
        Some(Callee::Variant(
            item,
            item.variants
                .iter()
                .position(|variant| variant.ident == name)?,
        ))
    }

    fn associated_value(&mut self, owner: &str, name: &str) -> Option<Outcome<Value<'a>>> {
        if let Some(callee) = self
            .variant(owner, name)
            .or_else(|| self.inherent_method(owner, name).map(Callee::Defined))
        {
            return Some(self.callee_value(callee));
        }
        if name == "default" {
            return Some(self.callee_value(Callee::Default(owner.to_owned())));
        }
        let (block, constant) =
            self.inherent_items(owner)?
                .into_iter()
                .find_map(|(block, item)| match item {
                    ImplItem::Const(constant) if constant.ident == name => Some((block, constant)),
                    _ => None,
                })?;
        let mut scope = Scope::of(self.module);
        scope.bind(&"Self", Binding::Type(&block.self_ty));
        Some(self.constant(&constant.ty, &constant.expr, scope, None))
    }

    fn inherent_items(&self, owner: &str) -> Option<Vec<(&'a ItemImpl, &'a ImplItem)>> {
        let blocks: Vec<&ItemImpl> = self.module.impls(owner).collect::<Option<_>>()?;
        let is_own = |block: &&ItemImpl| {
            block.trait_.is_none() && base_name(&block.self_ty).is_some_and(|name| name == owner)
        };
        Some(
            blocks
                .into_iter()
                .filter(is_own)
                .flat_map(|block| block.items.iter().map(move |item| (block, item)))
                .collect(),
        )
    }

    /// A trait's method is left alone: an inherent one in another file would take its place.
    pub(super) fn inherent_method(&self, owner: &str, name: &str) -> Option<Function<'a>> {
        let mut found = self
            .inherent_items(owner)?
            .into_iter()
            .filter_map(|(block, item)| self.method_in(block, item, name));
        found.next().filter(|_| found.next().is_none())
    }

    pub(super) fn method_in(
        &self,
        block: &'a ItemImpl,
        item: &'a ImplItem,
        name: &str,
    ) -> Option<Function<'a>> {
        let ImplItem::Fn(method) = item else {
            return None;
        };
        let is_plain = !is_annotated(&block.attrs) && !is_annotated(&method.attrs)
            || has_attribute(&method.attrs, "differentiate", "skip");
        (method.sig.ident == name).then(|| Function {
            signature: &method.sig,
            body: &method.block,
            scope: Scope::of(self.module),
            block: Some(block),
            is_plain,
        })
    }

    pub(super) fn library_function(&self, name: &str) -> Option<Function<'a>> {
        let Item::Fn(function) = self.library.item(name)? else {
            return None;
        };
        Some(Function {
            signature: &function.sig,
            body: &function.block,
            scope: Scope::of(self.library),
            block: None,
            is_plain: false,
        })
    }

    fn std_function(&mut self, owner: &str, name: &str) -> Option<Callee<'a>> {
        let number = Scalar::named(owner).map(|scalar| self.types.scalar(scalar));
        match (self.library_function(&format!("{owner}_fn_{name}")), number) {
            (Some(function), _) => Some(Callee::Defined(function)),
            (_, Some(to)) if name == "from" => Some(Callee::Conversion {
                to,
                is_optional: false,
            }),
            _ if number.is_some() || among(owner, "Vec Option") => self
                .variant(owner, name)
                .or(Some(Callee::Method(name.to_owned(), number))),
            _ => self.variant(owner, name).filter(|_| owner == "Ordering"),
        }
    }

    /// A function of `num_traits`, on a type parameter that is a float here.
    fn generic_function(&mut self, ty: TypeId, name: &str) -> Outcome<Option<Callee<'a>>> {
        let float = self.types.add(Shape::Number(Class::Float));
        self.types.unify(ty, float)?;
        Ok(match name {
            "zero" => Some(Callee::Literal(ty, 0)),
            "one" => Some(Callee::Literal(ty, 1)),
            "from_f64" | "from_f32" | "from_usize" | "from_i32" | "from" => {
                Some(Callee::Conversion {
                    to: ty,
                    is_optional: true,
                })
            }
            _ => None,
        })
    }
}
