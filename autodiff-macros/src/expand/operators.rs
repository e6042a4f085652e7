//! Impls of std's operator traits. Those cannot hold siblings, so a private trait does, and the
//! runtime's operator traits lead to it.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Generics, Ident, ImplItem, ItemImpl, Type, Visibility, parse_quote};

use super::associated::AssociatedTypes;
use super::members::{Method, owner};
use super::ports::{Channel, any_kind, kinds_of};
use super::sibling::Siblings;
use super::{Errors, bounds, names};
use crate::ir::Ty;
use crate::library_path::runtime;
use crate::mode::Mode;
use crate::signature::{Options, OwnerKind, Signature, types};

const ARITHMETIC: &[&str] = &[
    "Add",
    "Sub",
    "Mul",
    "Div",
    "Rem",
    "Neg",
    "AddAssign",
    "SubAssign",
    "MulAssign",
    "DivAssign",
    "RemAssign",
];

/// These make a `Self` of one operand.
const MAKERS: &[&str] = &["From", "FromIterator", "Sum", "Product"];

/// What goes beside `block`, if the trait `name` is an operator.
pub fn expand(
    block: &ItemImpl,
    name: &Ident,
    methods: &[Method],
    errors: &mut Errors,
) -> Option<TokenStream> {
    let is_arithmetic = (ARITHMETIC.iter().chain(MAKERS)).any(|operator| name == operator);
    if !is_arithmetic && name != "Index" && name != "AsRef" {
        // Writes go through the place that `Index` selects.
        return (name == "IndexMut").then(TokenStream::new);
    }
    // The siblings would belong to that type, which the orphan rule forbids.
    let is_foreign = !matches!(Ty::of(&block.self_ty, &[]), Ty::Unknown);
    if is_foreign && name != "From" && MAKERS.iter().any(|it| name == it) {
        let message = format!(
            "#[differentiate] follows an impl of `{name}` only for a type of this crate: use `map` or `fold` in its place"
        );
        errors.push(syn::Error::new_spanned(&block.self_ty, message));
        return Some(TokenStream::new());
    }
    let method = methods.first().filter(|method| !method.options.skip);
    let operator = method.and_then(|method| Operator::new(block, method, is_arithmetic, errors));
    Some(match operator {
        Some(operator) if is_arithmetic => operator.arithmetic(name, errors),
        Some(operator) => operator.index(errors),
        None => TokenStream::new(),
    })
}

struct Operator<'a> {
    block: &'a ItemImpl,
    body: &'a syn::Block,
    siblings: Siblings,
}

impl<'a> Operator<'a> {
    fn new(
        block: &'a ItemImpl,
        method: &'a Method,
        is_arithmetic: bool,
        errors: &mut Errors,
    ) -> Option<Self> {
        let mut written = method.item.sig.clone();
        AssociatedTypes::of(block).spell_out(&mut written);
        let wrt = if is_arithmetic {
            method.options.wrt.clone()
        } else {
            Some(vec![format_ident!("self")])
        };
        let options = Options {
            wrt,
            ..method.options.clone()
        };
        let owner = owner(block, OwnerKind::Impl);
        let signature = super::read_signature(&written, &options, &owner, errors)?;
        let mut siblings = Siblings::new(signature, &method.item.attrs, Visibility::Inherited);
        // A body may call a method of the operator's name, which must not find these.
        siblings.is_suffixed = false;
        siblings.is_operator = true;
        Some(Self {
            block,
            body: &method.item.block,
            siblings,
        })
    }

    fn arithmetic(mut self, marker: &Ident, errors: &mut Errors) -> TokenStream {
        let definitions = self.siblings.define(self.body, errors);
        let mut generated = self.private_trait(&self.siblings.declare_all(), &definitions);
        let modes = Mode::ALL
            .into_iter()
            .filter(|mode| self.siblings.supports(*mode));
        generated.extend(modes.map(|mode| self.implement(marker, mode)));
        generated
    }

    fn private_trait(&self, declarations: &TokenStream, definitions: &TokenStream) -> TokenStream {
        let (generics, arguments, where_clause) = self.block.generics.split_for_impl();
        let self_ty = &self.block.self_ty;
        let output = associated_output(self.block).map(|output| quote!(type Output = #output;));
        let declared_output = output.as_ref().map(|_| {
            quote!(
                type Output: ?::core::marker::Sized;
            )
        });
        let markers = names::declare([&self.siblings.signature]);
        quote! {
            #markers
            trait __Siblings #generics: ::core::marker::Sized #where_clause { #declared_output #declarations }
            impl #generics __Siblings #arguments for #self_ty #where_clause { #output #definitions }
        }
    }

    /// A member of the private trait.
    fn sibling(&self, name: &Ident) -> TokenStream {
        let (self_ty, arguments) = (&self.block.self_ty, self.block.generics.split_for_impl().1);
        quote!(<#self_ty as __Siblings #arguments>::#name)
    }

    fn outside(&self, ty: &Type) -> Type {
        let mut ty = ty.clone();
        types::replace_self(&mut ty, &self.block.self_ty);
        ty
    }

    fn generics(&self, mode: Mode) -> Generics {
        let (rt, mut generics) = (runtime(), self.block.generics.clone());
        let signature = &self.siblings.signature;
        let mut predicates = bounds::for_shadows(signature, &bounds::kinds(mode));
        predicates.retain(|it| {
            !signature
                .generics
                .type_params()
                .any(|own| types::mentions(it, &own.ident))
        });
        generics.make_where_clause().predicates.extend(predicates);
        if mode == Mode::Forward {
            let kind = any_kind();
            generics.params.push(parse_quote!(#kind: #rt::Kind));
        }
        generics
    }

    fn implement(&self, marker: &Ident, mode: Mode) -> TokenStream {
        let (rt, mut signature) = (runtime(), self.siblings.signature.clone());
        // `sum` and `from_iter` are given their items in a `Vec`.
        if let Some(item) =
            types::ident(&signature.params[0].ty).and_then(|it| signature.item_of(it))
        {
            signature.params[0].ty = parse_quote!(#rt::alloc::vec::IntoIter<#item>);
        }
        let (signature, is_binary) = (&signature, signature.params.len() == 2);
        let left = self.outside(&signature.params[0].ty);
        let output = self.outside(&signature.output);
        let (holder, right) = match signature.params.get(1) {
            _ if MAKERS.iter().any(|it| marker == it) => (
                quote!(#output),
                parse_quote!(#rt::Making<#rt::op::#marker, #output>),
            ),
            Some(param) => (quote!(#rt::op::#marker), self.outside(&param.ty)),
            None => (quote!(#rt::op::#marker), parse_quote!(())),
        };

        let mut types = quote!(type Output = #output;);
        let mut inputs = quote!(__left: #left, __right: #right,);
        let mut arguments = if is_binary {
            quote!(__left, __right, __call,)
        } else {
            quote!(__left, __call,)
        };
        let (mut results, mut bindings) = (quote!(#output,), quote!(__value,));
        let (mut adapt, mut beside) = (TokenStream::new(), TokenStream::new());
        let (tangent_kind, adjoint_kind) = kinds_of(mode);
        if let Some(kind) = &tangent_kind {
            let [first, second] = two_ports(signature, &Channel::tangents(kind.clone()));
            let tangent = signature.shadow(&signature.output, kind);
            types.extend(match mode {
                Mode::Second => quote!(type TangentLeft = #first; type TangentRight = #second;),
                _ => quote!(type Left = #first; type Right = #second;),
            });
            types.extend(quote!(type Tangent = #tangent;));
            inputs.extend(quote! {
                __call: #rt::Call<'_, #kind>,
                __tangents: (&mut (impl #rt::Lend<#first> + ?Sized), &mut (impl #rt::Lend<#second> + ?Sized)),
            });
            arguments.extend(if is_binary {
                quote!(__tangents)
            } else {
                quote!((__tangents.0,))
            });
            results.extend(quote!(#tangent,));
            bindings.extend(quote!(__tangent,));
        } else {
            inputs.extend(quote!(__call: #rt::Call<'_>));
        }
        if let Some(kind) = &adjoint_kind {
            let [first, second] = two_ports(signature, &Channel::adjoints(kind.clone()));
            let seed = signature.shadow(&signature.output, kind);
            let ports = quote!((#first, #second));
            if !is_binary {
                adapt = quote!(let __pullback = #rt::with_unit_operand(__pullback););
            }
            let mut sweep = quote!(#rt::Erased<#seed, #ports>);
            if mode == Mode::Reverse {
                let name;
                (name, beside) =
                    self.name_for_sweep(signature, &quote!(dyn #rt::Sweep<#seed, #ports>), &adapt);
                // Sums save nothing, and products their factors. What is larger is boxed.
                let is_product = ["Mul", "Div"]
                    .iter()
                    .any(|start| marker.to_string().starts_with(start));
                let words: usize = if is_product { 6 } else { 1 };
                sweep = quote!(#rt::op::Unboxed<#seed, #ports, #name, #words>);
                adapt.extend(quote!(let __pullback = #rt::op::unboxed(__pullback);));
            } else if !is_binary {
                adapt.extend(quote!(let __pullback = __pullback.erased();));
            }
            types.extend(quote! {
                type Left = #first; type Right = #second; type Seed = #seed; type Sweep = #sweep;
            });
            results.extend(quote!(#rt::Pullback<(#first, #second), #seed, #sweep>));
            bindings.extend(quote!(__pullback));
        }

        let operator_trait = match mode {
            Mode::Reverse => quote!(ReverseOp<#left, #right>),
            Mode::Forward => quote!(ForwardOp<#left, #right, #tangent_kind>),
            Mode::Second => quote!(SecondOp<#left, #right>),
        };
        let (method, sibling) = (
            format_ident!("{}", mode.word()),
            self.sibling(&self.siblings.name(mode)),
        );
        let generics = self.generics(mode);
        let (generics, _, where_clause) = generics.split_for_impl();
        quote! {
            #beside
            impl #generics #rt::#operator_trait for #holder #where_clause {
                #types

                #[inline]
                fn #method(#inputs) -> (#results) {
                    let (#bindings) = #sibling(#arguments);
                    #adapt
                    (#bindings)
                }
            }
        }
    }

    /// A type that stands for the reverse sibling's sweep, after `adapt`, and the items that declare it.
    fn name_for_sweep(
        &self,
        signature: &Signature,
        object: &TokenStream,
        adapt: &TokenStream,
    ) -> (TokenStream, TokenStream) {
        let (rt, generics) = (runtime(), self.generics(Mode::Reverse));
        let types: Vec<_> = generics.type_params().map(|param| &param.ident).collect();
        let (constants, their_types): (Vec<_>, Vec<_>) = generics
            .const_params()
            .map(|param| (&param.ident, &param.ty))
            .unzip();
        let name = quote!(__Sweep<#(#types,)* #(#constants,)*>);
        let sibling = self.sibling(&self.siblings.name(Mode::Reverse));
        let arguments = signature.params.iter().map(|param| {
            let ty = self.outside(&param.ty);
            quote!(#rt::never::<#ty>())
        });
        let (header, _, where_clause) = generics.split_for_impl();
        let items = quote! {
            pub struct __Sweep<#(#types: ?::core::marker::Sized,)* #(const #constants: #their_types,)*>(
                #(::core::marker::PhantomData<#types>,)*
            );
            impl #header #rt::op::StandsFor<#object> for #name #where_clause {
                const TYPE: #rt::op::Nameless<#object> = #rt::op::sweep_of(&|| {
                    let __pullback = #sibling(#(#arguments,)* #rt::never()).1;
                    #adapt
                    __pullback
                });
            }
        };
        (name, items)
    }

    fn index(mut self, errors: &mut Errors) -> TokenStream {
        super::demands::drop_unused_bounds(&mut self.siblings.signature, None);
        let (rt, signature, kind) = (runtime(), &self.siblings.signature, any_kind());
        let (index, argument) = match &signature.params[..] {
            [_, index] => (
                self.outside(&index.ty),
                Some(quote!(::core::clone::Clone::clone(__index))),
            ),
            _ => (parse_quote!(#rt::AsLent), None),
        };
        let header = self.siblings.lens_header(false);
        let private = self.private_trait(
            &quote!(#header;),
            &self.siblings.define_lens(self.body, errors),
        );
        let (whole, part) = self.siblings.lens_ends();
        let self_ty = &self.block.self_ty;
        let lens = self.sibling(&format_ident!("__lens"));
        let generics = self.generics(Mode::Forward);
        let (generics, _, where_clause) = generics.split_for_impl();
        let lends = argument.is_none().then(|| {
            let generics = self.generics(Mode::Reverse);
            let (generics, _, where_clause) = generics.split_for_impl();
            let target = self.outside(types::referent(&self.siblings.signature.output));
            quote!(impl #generics #rt::Lends for #self_ty #where_clause { type Target = #target; })
        });
        quote! {
            #private #lends
            impl #generics #rt::Locate<#index, #kind> for #self_ty #where_clause {
                type Locator = #rt::Lens<#whole, #part>;

                #[inline]
                fn locate(&self, __index: &#index) -> Self::Locator {
                    #lens::<#kind>(self, #argument).1
                }
            }
        }
    }
}

/// Negation has `()` as its right operand.
fn two_ports(signature: &Signature, channel: &Channel) -> [TokenStream; 2] {
    let (rt, mut ports) = (runtime(), signature.ports(channel).into_iter());
    [(); 2].map(|()| {
        ports
            .next()
            .unwrap_or_else(|| quote!(#rt::Value<#rt::NoGradient>))
    })
}

fn associated_output(block: &ItemImpl) -> Option<&Type> {
    block.items.iter().find_map(|item| match item {
        ImplItem::Type(associated) if associated.ident == "Output" => Some(&associated.ty),
        _ => None,
    })
}
