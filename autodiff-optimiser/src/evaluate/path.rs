//! The value that a path in an expression or a pattern stands for.

use std::rc::Rc;

use quote::ToTokens;
use syn::{Attribute, ImplItem, Item, ItemEnum, ItemImpl, ItemStruct};

use super::names::{FLOAT_CONSTANTS, Namespace, Origin};
use super::rivals::contested;
use super::scope::{Binding, Scope};
use super::types::{Class, Shape, TypeId};
use super::value::Value;
use super::{Evaluator, Outcome, Stop, decline};
use crate::among;
use crate::ir::{Literal, Scalar, Stmt, walk};
use crate::source::has_attribute;

/// The statements that working out a constant may take, at each mention.
const MAX_CONSTANT_WORK: usize = 150;

pub enum Callee<'a> {
    Defined(Function<'a>),
    Struct(&'a ItemStruct),
    Variant(&'a ItemEnum, usize),
    /// A method of std, called through its type's path.
    Method(String, Option<TypeId>),
    /// `f64::from`; `T::from` also wraps its result in `Some`.
    Conversion {
        from: Option<TypeId>,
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

/// Whether its type's arguments are all parameters of the impl.
pub fn is_for_every_instance(block: &ItemImpl) -> bool {
    let mut ty = &*block.self_ty;
    while let syn::Type::Reference(reference) = ty {
        ty = &reference.elem;
    }
    let syn::Type::Path(path) = ty else {
        return true;
    };
    let generics = &block.generics;
    let types = generics.type_params().map(|parameter| &parameter.ident);
    let mut unused: Vec<_> = types
        .chain(generics.const_params().map(|parameter| &parameter.ident))
        .collect();
    let mut is_parameter = |argument: &syn::GenericArgument| {
        let written = argument.to_token_stream().to_string();
        written.starts_with('\'') || unused.extract_if(.., |own| *own == &written).count() == 1
    };
    path.path
        .segments
        .iter()
        .all(|segment| match &segment.arguments {
            syn::PathArguments::AngleBracketed(given) => given.args.iter().all(&mut is_parameter),
            _ => true,
        })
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

    /// The value of a path that is no variable.
    pub(super) fn item_value(&mut self, path: &syn::Path) -> Outcome<Value<'a>> {
        use Origin::*;
        let (origin, names) = self.resolve(path, Namespace::Values);
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let callee = match (origin, &names[..]) {
            (Body, &[name])
                if let Some(&Binding::Item(item)) = self.scope.find(name, Namespace::Values) =>
            {
                return self.declared_value(item, self.scope.of_item(name), false, path);
            }
            (Body, &[owner, name])
                if let Some(&Binding::TypeParameter(ty)) =
                    self.scope.find(owner, Namespace::Types) =>
            {
                self.generic_function(ty, name)?
            }
            (Module, &[name]) if let Some(item) = self.scope.module.item(name) => {
                return self.declared_value(item, Scope::of(self.scope.module), true, path);
            }
            (Module, &[owner, name]) => {
                return self
                    .associated_value(owner, name)
                    .unwrap_or_else(|| Err(unknown(path)));
            }
            (Prelude, &[name @ ("None" | "Some")]) => self.variant("Option", name),
            (Prelude, &[name @ ("Ok" | "Err")]) => self.variant("Result", name),
            (Prelude, &[name]) if name.starts_with("__") || name == "drop" => Some(
                self.library_function(name)
                    .map_or(Callee::Intrinsic(name.to_owned()), Callee::Defined),
            ),
            (Std, &[float @ ("f32" | "f64"), "consts", name]) if among(name, FLOAT_CONSTANTS) => {
                return self.named_number(float, &format!("::core::{float}::consts::{name}"));
            }
            (Std | Prelude, &[number, name])
                if among(
                    name,
                    "MIN MAX INFINITY NEG_INFINITY EPSILON NAN MIN_POSITIVE",
                ) && Scalar::named(number).is_some() =>
            {
                return self.named_number(number, &format!("{number}::{name}"));
            }
            (Std | Prelude, &[.., owner, name]) => self.std_function(owner, name),
            (Library, &[name] | &["prelude", name]) => self
                .library_function(&format!("differentiate_{name}"))
                .map(Callee::Defined),
            (Libm, &[name]) if among(name, "lgamma tgamma erf erfc") => {
                Some(Callee::Foreign(format!("libm::{name}")))
            }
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
            // One with named fields is no value, and leaves its name free for one.
            Item::Struct(item) if !matches!(item.fields, syn::Fields::Named(_)) => {
                self.callee_value(Callee::Struct(item))
            }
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
            if let Some(name) = name
                .clone()
                .filter(|_| !this.types.regions(written).is_empty())
            {
                return this.input(ty, Err(name), false);
            }
            let (work, value) =
                this.nested(|this| this.expr(value).and_then(|value| this.ascribe(value, ty)))?;
            let mut cost = 0;
            walk(&work, &mut |stmt| {
                cost += if let Stmt::Loop(_) = stmt {
                    MAX_CONSTANT_WORK
                } else {
                    1
                }
            });
            match name {
                Some(name) if cost >= MAX_CONSTANT_WORK => this.input(ty, Err(name), false),
                None if cost >= MAX_CONSTANT_WORK && !this.loops.is_empty() => Err(decline(
                    "a loop uses a large constant that is not at the top level of its module",
                )),
                _ => {
                    this.stmts.extend(work);
                    value.ok_or(Stop::Diverged)
                }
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
        if self.survey.inherent_methods(owner, name) > 0 {
            return Some(Err(contested(name)));
        }
        if name == "default" && self.rivals(Some(owner), name) == 0 {
            return Some(self.callee_value(Callee::Default(owner.to_owned())));
        }
        let (block, constant) =
            self.inherent_items(owner)?
                .into_iter()
                .find_map(|(block, item)| match item {
                    ImplItem::Const(constant)
                        if constant.ident == name && is_for_every_instance(block) =>
                    {
                        Some((block, constant))
                    }
                    _ => None,
                })?;
        let mut scope = Scope::of(self.module);
        scope.bind(&"Self", Binding::Type(&block.self_ty));
        let scope = self.in_scope(scope, |this| {
            this.bind_generics(&block.generics, &[]);
            this.scope.clone()
        });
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
        let method = found.next().filter(|_| found.next().is_none())?;
        // Another instance of a generic type may have its own, anywhere.
        let is_alone = || self.survey.inherent_methods(owner, name) == 1;
        (method.block.is_some_and(is_for_every_instance) || is_alone()).then_some(method)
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
                from: None,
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
        if self.rivals(None, name) > 0 {
            return Err(contested(name));
        }
        let float = self.types.add(Shape::Number(Class::Float));
        self.types.unify(ty, float)?;
        self.must_be_settled.push((ty, Class::Float));
        Ok(match name {
            "zero" => Some(Callee::Literal(ty, 0)),
            "one" => Some(Callee::Literal(ty, 1)),
            "from_f64" | "from_f32" | "from_usize" | "from_i32" | "from" => {
                Some(Callee::Conversion {
                    from: name
                        .strip_prefix("from_")
                        .and_then(Scalar::named)
                        .map(|from| self.types.scalar(from)),
                    to: ty,
                    is_optional: true,
                })
            }
            _ => None,
        })
    }
}
