//! A getter's view, and asking for one.

use std::collections::BTreeSet;

use proc_macro2::{Literal, Span, TokenStream};
use quote::{quote, quote_spanned};

use super::callee::sibling_name;
use super::{Emitter, Side, Within, fallback};
use crate::analyse::Path;
use crate::ir::{Callee, Function, Getter, Locate, Locator, Selection, Stmt, View};
use crate::mode::Mode;

/// `lengths` is an expression for those of the first parameter and of `__result`.
pub fn view(getter: &Getter, lengths: &TokenStream) -> TokenStream {
    let (program, function) = (&getter.program, &getter.program.function);
    let emitter = Emitter::new(&program.vars, function, Mode::Forward, Path::Usual);
    let (items, accessors) = (
        &program.items,
        fallback::accessors(&getter.selection.places()),
    );
    let (body, result) = (
        emitter.forward(&function.body, Within::default()),
        emitter.plain_name(function.result),
    );
    let view = emitter.view_of(&getter.selection);
    let no_views = declare_fallback(function);
    quote!(#items #accessors #no_views #body let __result = #result; let __lengths = #lengths; #view)
}

/// The fallback for the methods that are asked for a view. It needs one more borrow than a receiver's
/// own view, and so ranks below that.
pub fn declare_fallback(function: &Function) -> Option<TokenStream> {
    let mut names = BTreeSet::new();
    function.body.walk_with_closures(&mut |stmt| {
        if let Stmt::Locate(Locate {
            by: Locator::View(view),
            ..
        }) = stmt
            && let Callee::Method { name, .. } = &view.callee
        {
            names.insert(name.clone());
        }
    });
    let siblings = |kind| names.iter().map(move |name| sibling_name(kind, name));
    let (views, rivals) = (siblings("view"), siblings("rival"));
    (!names.is_empty()).then(|| {
        quote! {
            trait __NoRival {#(fn #rivals(&self) {})*}
            impl<__T: ?Sized> __NoRival for __T {}
            trait __NoView {#(
                #[inline(always)]
                fn #views(&self, _: impl Sized, _: impl Sized) -> __rt::NoView { __rt::NoView }
            )*}
            impl<__T: ?Sized> __NoView for &__T {}
        }
    })
}

impl Emitter<'_> {
    fn view_of(&self, selection: &Selection) -> TokenStream {
        match selection {
            Selection::Unknown => quote!(__rt::View::NONE),
            Selection::Place(place) => {
                let mut indices = Vec::new();
                let focus = self.focus(place, &mut indices);
                quote!({ #(#indices)* __rt::View::new(__view_type, __lengths, move |__whole| #focus) })
            }
            Selection::Choice(which, choices) => {
                let (which, numbers) = (
                    self.plain_name(*which),
                    (1..).map(Literal::usize_unsuffixed),
                );
                let views = choices.iter().map(|choice| self.view_of(choice));
                let arms = numbers
                    .zip(views)
                    .map(|(number, view)| quote!(#number => #view,));
                quote!(match #which { #(#arms)* _ => __rt::View::NONE })
            }
        }
    }

    /// An expression for whether the callee has a view, and its lens.
    pub(super) fn ask_for_view(&self, view: &View, side: Side) -> TokenStream {
        let (span, args, kind) = (
            Span::call_site().located_at(view.span),
            &view.args,
            self.kind(side),
        );
        let (lender, indices) = (&args[0], &args[1..]);
        let indices = quote!((#(&#indices,)*));
        let context = quote_spanned!(span=> __rt::Call::<#kind, _>::new(__rt::nothing(), &[]));
        let answer = match &view.callee {
            Callee::Method { name, .. } => {
                let sibling = sibling_name("view", name);
                // One step only: on a `&&T`, a trait's method for `&T` comes before the getter of `T`.
                quote! {
                    let __receiver = &#lender;
                    let __receiver = (&__rt::Probe::of(__receiver)).referent(__receiver);
                    __receiver.#sibling(#indices, #context)
                }
            }
            Callee::Function(path) => {
                let import = super::callee::import_twin(path);
                quote! {
                    use __rt::{Plain0 as __twin, TwinWithoutView as _};
                    let __callee = #path;
                    if false { __callee(#(#args),*); loop {} }
                    {
                        #import
                        __twin::__view(#lender, #indices, #context.callee(::core::any::type_name_of_val(&__callee)))
                    }
                }
            }
            _ => unreachable!("no other callee is asked"),
        };
        let part = if view.is_payload {
            quote!(payload)
        } else {
            quote!(result)
        };
        let Callee::Method { name, .. } = &view.callee else {
            return quote!(({ #answer }).#part());
        };
        let rival = sibling_name("rival", name);
        quote!(__rt::unless_rivalled(({ #answer }).#part(), &#lender, |__own| (*__own).#rival()))
    }
}
