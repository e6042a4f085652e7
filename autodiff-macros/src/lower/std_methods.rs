//! The methods of sequences, `Option` and `Result`, each as a template of what it does with its floats.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, ExprMethodCall, Ident};

use super::syntax::bare;

/// A method of a sequence `v` whose name users' own types often have too. It is lowered here only
/// if `v` is known to be a sequence; the runtime has siblings for the rest.
pub fn common_sequence_method(name: &str, arity: usize, span: Span) -> Option<TokenStream> {
    Some(match (name, arity) {
        ("get", 1) => quote_spanned!(span=> if a < v.len() { Some(&v[a]) } else { None }),
        ("first", 0) => quote_spanned!(span=> if v.is_empty() { None } else { Some(&v[0]) }),
        ("last", 0) => {
            quote_spanned!(span=> if v.is_empty() { None } else { Some(&v[v.len() - 1]) })
        }
        ("push", 1) => quote_spanned!(span=> __flow!(v[v.len()], a); __plain!(v.push(a));),
        ("pop", 0) => {
            quote_spanned!(span=> if v.is_empty() { None } else { Some(v.remove(v.len() - 1)) })
        }
        ("remove", 1) => {
            quote_spanned!(span=> let (i, n) = (a, v.len()); let mut removed = __view!(v.remove(i), v[i]);
            __shift!(v[i..n - 1], v[i + 1..n]); __flow!(v[n - 1], ()); removed)
        }
        ("insert", 2) => quote_spanned!(span=> let (i, n, mut new) = (a, v.len(), b);
            __plain!(v.insert(i, new)); __shift!(v[i + 1..n + 1], v[i..n]); __flow!(v[i], new);),
        ("swap", 2) => {
            quote_spanned!(span=> let (i, j) = (a, b); __plain!(v.swap(i, j)); __swap!(v[i], v[j]);)
        }
        ("clear", 0) => quote_spanned!(span=> __flow!(v[..], ()); __plain!(v.clear());),
        ("truncate", 1) => {
            quote_spanned!(span=> let n = a; if n < v.len() { __flow!(v[n..], ()); } __plain!(v.truncate(n));)
        }
        ("fill", 1) => {
            quote_spanned!(span=> let mut new = a; for i in 0..v.len() { __flow!(v[i], new); } __plain!(v.fill(new));)
        }
        ("reverse", 0) => rearranged(
            quote_spanned!(span=> __rt::order(&v[..], |order| order.reverse())),
            span,
        ),
        _ => return None,
    })
}

/// Puts `v` in the given order: a `Vec` of old positions, which may leave some out.
fn rearranged(order: TokenStream, span: Span) -> TokenStream {
    quote_spanned!(span=> let order = __plain!(__rt::as_swaps(#order, v.len()));
        for i in 0..order.len() { let from = __plain!(order[i]); __plain!(v.swap(i, from)); __swap!(v[i], v[from]); })
}

/// A method of a sequence `v`, with arguments `a` and `b`, or a closure `f`.
pub fn sequence_method(name: &Ident, arity: usize) -> Option<TokenStream> {
    let (span, text) = (name.span(), name.to_string());
    let borrow = if text.ends_with("_mut") {
        quote!(&mut)
    } else {
        quote!(&)
    };
    let end = quote_spanned!(span=> let last = __plain!(v.len().saturating_sub(1)););
    let ordered = |by: TokenStream| rearranged(quote_spanned!(span=> __rt::#by), span);
    let kept = |order: TokenStream| {
        let rearrange = rearranged(order, span);
        quote_spanned!(span=> #rearrange v.truncate(order.len());)
    };
    Some(match (text.trim_end_matches("_mut"), arity) {
        ("get", 1) if text == "get_mut" => {
            quote_spanned!(span=> let i = __plain!(__rt::index(&a)); __view!(v.#name(i), Some(&mut v[i])))
        }
        ("first", 0) if text == "first_mut" => {
            quote_spanned!(span=> __view!(v.#name(), Some(&mut v[0])))
        }
        ("last", 0) if text == "last_mut" => {
            quote_spanned!(span=> #end __view!(v.#name(), Some(&mut v[last])))
        }
        ("split_first", 0) if text.ends_with("_mut") => {
            quote_spanned!(span=> __view!(v.#name(), Some((&mut v[0], &mut v[1..]))))
        }
        ("split_last", 0) if text.ends_with("_mut") => {
            quote_spanned!(span=> #end __view!(v.#name(), Some((&mut v[last], &mut v[..last]))))
        }
        ("split_first", 0) => {
            quote_spanned!(span=> if __plain!(v.is_empty()) { None } else { Some((&v[0], &v[1..])) })
        }
        ("split_last", 0) => {
            quote_spanned!(span=> #end if __plain!(v.is_empty()) { None } else { Some((&v[last], &v[..last])) })
        }
        ("split_at", 1) => {
            quote_spanned!(span=> let i = a; __view!(v.#name(i), (#borrow v[..i], #borrow v[i..])))
        }
        // ndarray's, which gives the elements only if they lie in order.
        ("as_slice", 0) if text == "as_slice_mut" => {
            quote_spanned!(span=> __view!(v.#name(), Some(&mut v[..])))
        }
        ("as_slice", 0) => quote_spanned!(span=> __view!(v.#name(), &v[..])),
        ("as_mut_slice", 0) => quote_spanned!(span=> __view!(v.#name(), &mut v[..])),
        ("copy_from_slice" | "clone_from_slice", 1) => {
            quote_spanned!(span=> __plain!(v.#name(a)); __flow!(v[..], a[..]);)
        }
        ("swap_with_slice", 1) => {
            quote_spanned!(span=> __plain!(v.#name(a)); __swap!(v[..], a[..]);)
        }
        ("extend_from_slice", 1) => {
            quote_spanned!(span=> let (n, m) = (v.len(), __plain!(a.len())); __plain!(v.#name(a)); __flow!(v[n..n + m], a[..m]);)
        }
        ("append", 1) => {
            quote_spanned!(span=> let (n, m) = (v.len(), __plain!(a.len())); __plain!(v.#name(a)); __shift!(v[n..n + m], a[..m]);)
        }
        ("copy_within", 2) => {
            quote_spanned!(span=> let (from, to) = (__plain!(__rt::span_of(&a, v.len())), b);
            let (start, n) = (__plain!(from.start), __plain!(from.len()));
            __plain!(v.copy_within(from, to)); __flow!(v[to..to + n], v[start..start + n]);)
        }
        ("__drained", 1) => {
            quote_spanned!(span=> let (gone, n) = (__plain!(__rt::span_of(&a, v.len())), v.len());
            let (start, end) = (__plain!(gone.start), __plain!(gone.end));
            let mut drained = __view!(__rt::Vec::from_iter(v.drain(gone)), v[start..end]);
            __shift!(v[start..n - (end - start)], v[end..n]); __flow!(v[n - (end - start)..n], ()); drained)
        }
        ("split_off", 1) => quote_spanned!(span=> v.__drained(a..)),
        ("swap_remove", 1) => {
            quote_spanned!(span=> let i = a; v.swap(i, v.len() - 1); v.remove(v.len() - 1))
        }
        ("resize", 2) => {
            quote_spanned!(span=> let (n, mut new) = (a, b); for i in v.len()..n { __flow!(v[i], new); }
            if n < v.len() { __flow!(v[n..], ()); } __plain!(v.resize(n, new));)
        }
        ("concat", 0) => {
            quote_spanned!(span=> v.iter().flat_map(|part| part.iter()).cloned().collect::<__rt::Vec<_>>())
        }
        ("repeat", 1) => {
            quote_spanned!(span=> v.iter().cloned().cycle().take(a * v.len()).collect::<__rt::Vec<_>>())
        }
        ("rotate_left" | "rotate_right", 1) => {
            ordered(quote_spanned!(span=> order(&v[..], |order| order.#name(a))))
        }
        ("sort" | "sort_unstable", 0) => ordered(
            quote_spanned!(span=> order_by(&v[..], ::core::cmp::Ord::cmp, |order, by| order.sort_by(by))),
        ),
        ("sort_by" | "sort_unstable_by", 1) => {
            ordered(quote_spanned!(span=> order_by(&v[..], f, |order, by| order.#name(by))))
        }
        ("sort_by_key" | "sort_unstable_by_key", 1) => {
            ordered(quote_spanned!(span=> order_by_key(&v[..], f)))
        }
        ("select_nth_unstable_by", 2) => {
            let rearrange = ordered(
                quote_spanned!(span=> order_by(&v[..], f, |order, by| { order.#name(nth, by); })),
            );
            quote_spanned!(span=> let nth = a; #rearrange
                __view!(__rt::split_around(&mut v[..], nth), (&mut v[..nth], &mut v[nth], &mut v[nth + 1..])))
        }
        ("retain", 1) => kept(quote_spanned!(span=> __rt::order_of_kept(&v[..], f))),
        ("dedup", 0) => kept(
            quote_spanned!(span=> __rt::order(&v[..], |order| order.dedup_by(|i, j| v[*i] == v[*j]))),
        ),
        ("reserve" | "shrink_to_fit" | "capacity", _) if arity == 0 => {
            quote_spanned!(span=> __plain!(v.#name()))
        }
        ("reserve", 1) => quote_spanned!(span=> __plain!(v.#name(a))),
        _ => return None,
    })
}

/// A method of an `Option`, a `Result` or a `bool` called `v`.
pub fn optional_method(name: &Ident, call: &ExprMethodCall, is_known: bool) -> Option<TokenStream> {
    let span = name.span();
    let split = quote_spanned!(span=> match __view!(__rt::Fallible::split(v), Some(v[0])));
    let takes_error =
        |arg: &Expr| matches!(bare(arg), Expr::Closure(closure) if !closure.inputs.is_empty());
    let error = call
        .args
        .first()
        .is_some_and(takes_error)
        .then(|| quote_spanned!(span=> failure.0));
    Some(match (name.to_string().as_str(), call.args.len()) {
        ("unwrap", 0) => quote_spanned!(span=> __view!(v.#name(), v[0])),
        ("expect", 1) => quote_spanned!(span=> __view!(v.#name(a), v[0])),
        ("ok", 0) => quote_spanned!(span=> __view!(v.#name(), Some(v[0]))),
        ("ok_or", 1) => quote_spanned!(span=> __view!(v.#name(a), Some(v[0]))),
        ("ok_or_else" | "map_err" | "filter", 1) => {
            quote_spanned!(span=> __view!(v.#name(f), Some(v[0])))
        }
        ("copied" | "cloned", 0) => {
            quote_spanned!(span=> let mut held = __view!(v.#name(), Some(*v[0])); held)
        }
        ("as_mut" | "as_deref_mut", 0) => {
            quote_spanned!(span=> __view!(__rt::optional(v.#name()), Some(&mut v[0])))
        }
        ("unwrap_or", 1) => {
            quote_spanned!(span=> let other = a; #split { Ok(held) => held, Err(_) => other })
        }
        ("unwrap_or_default", 0) => {
            quote_spanned!(span=> #split { Ok(held) => held, Err(_) => Default::default() })
        }
        ("unwrap_or_else", 1) => {
            quote_spanned!(span=> #split { Ok(held) => held, Err(failure) => f(#error) })
        }
        ("map_or", 2) => {
            quote_spanned!(span=> let other = a; #split { Ok(held) => f(held), Err(_) => other })
        }
        ("map_or_else", 2) => {
            quote_spanned!(span=> #split { Ok(held) => f(held), Err(failure) => g(#error) })
        }
        ("and_then", 1) => {
            quote_spanned!(span=> #split { Ok(held) => f(held), Err(failure) => __rt::Retry::again(failure) })
        }
        ("or", 1) => {
            quote_spanned! {span=>
                let other = a;
                #split {
                    Err(_) => other,
                    Ok(held) => __view!(__rt::FromSuccess::from_success(held), Some(held))
                }
            }
        }
        ("or_else", 1) => {
            quote_spanned! {span=>
                #split {
                    Err(failure) => f(#error),
                    Ok(held) => __view!(__rt::FromSuccess::from_success(held), Some(held))
                }
            }
        }
        ("zip", 1) => {
            quote_spanned!(span=> match (v, a) { (Some(first), Some(second)) => Some((first, second)), _ => None })
        }
        ("get_or_insert", 1) => {
            quote_spanned!(span=> let new = a; if __plain!(v.is_none()) { v = Some(new); } v.as_mut().unwrap())
        }
        ("insert", 1) => quote_spanned!(span=> v = Some(a); v.as_mut().unwrap()),
        ("then_some", 1) => quote_spanned!(span=> let held = a; if v { Some(held) } else { None }),
        ("then", 1) => quote_spanned!(span=> if v { Some(f()) } else { None }),
        ("take", 0) if is_known => {
            quote_spanned!(span=> let mut old = __view!(v.take(), Some(v[0])); __flow!(v[0], ()); old)
        }
        ("replace", 1) if is_known => {
            quote_spanned!(span=> let mut new = a; let mut old = __view!(v.replace(new), Some(v[0])); __flow!(v[0], new); old)
        }
        _ => return None,
    })
}
