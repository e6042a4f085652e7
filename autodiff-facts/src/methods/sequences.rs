//! The methods of slices, arrays, `Vec` and `VecDeque`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;

use super::row::{Argument, Call, Row, rows};

pub const ROWS: &[Row] = rows! {
    |Call { name, span, first, turbofish }|
    contains | starts_with | ends_with: [Predicate];
    len: [Length, Harmless, GivesCount];
    is_empty: [Length, Harmless];
    iter: [SurelyReads, Source, Regular];
    windows | chunks | chunks_exact: [OnlyReads, Source, Regular];
    to_vec: [OnlyReads, Clones];
    partition_point: [OnlyReads, Observes, GivesCount];
    binary_search_by: [OnlyReads, Observes];
    extend: [Mutates, Stores];
    clone_from_slice: [ClonesElements];
    push_front | push_back | pop_front | pop_back: [Mutates];
    into_vec | into_boxed_slice | each_ref: [Copies];
    capacity: [GivesCount];
    front | back: [GivesOptional];
    map | mapv | mapv_into | mapv_inplace: [MapsElements];
    iter_mut: [Source];
    into_iter | chunks_mut | chunks_exact_mut | drain: [Source];

    get: [OnlyReads, Harmless, GivesOptional], SureSequence(a) => match first {
        Argument::Range => quote_spanned!(span=> let n = v.len();
            let range = __plain!(__rt::span_of(&a, n));
            let (start, end) = (__plain!(range.start), __plain!(range.end));
            if start <= end && end <= n { Some(&v[start..end]) } else { None }),
        _ => quote_spanned!(span=> if a < v.len() { Some(&v[a]) } else { None }),
    };
    front | back: [OnlyReads];
    first: [OnlyReads, Harmless, GivesOptional], SureSequence() =>
        quote_spanned!(span=> if v.is_empty() { None } else { Some(&v[0]) });
    last: [OnlyReads, Harmless, GivesOptional], SureSequence() =>
        quote_spanned!(span=> if v.is_empty() { None } else { Some(&v[v.len() - 1]) });
    get_mut: [], Sequence(a) =>
        quote_spanned!(span=> let i = __plain!(__rt::index(&a)); __view!(v.#name(i), Some(&mut v[i])));
    first_mut: [], Sequence() => quote_spanned!(span=> __view!(v.#name(), Some(&mut v[0])));
    last_mut: [], Sequence() =>
        with_last(span, quote_spanned!(span=> __view!(v.#name(), Some(&mut v[last]))));
    split_first: [Harmless], Sequence() =>
        quote_spanned!(span=> if __plain!(v.is_empty()) { None } else { Some((&v[0], &v[1..])) });
    split_first_mut: [], Sequence() => quote_spanned!(span=> __view!(v.#name(), Some((&mut v[0], &mut v[1..]))));
    split_last: [Harmless], Sequence() =>
        with_last(span, quote_spanned!(span=> if __plain!(v.is_empty()) { None } else { Some((&v[last], &v[..last])) }));
    split_last_mut: [], Sequence() =>
        with_last(span, quote_spanned!(span=> __view!(v.#name(), Some((&mut v[last], &mut v[..last])))));
    first_chunk | last_chunk | split_first_chunk | split_last_chunk: [OnlyReads, GivesOptional], Sequence() =>
        chunk(name, turbofish, quote_spanned!(span=> &));
    first_chunk_mut | last_chunk_mut | split_first_chunk_mut | split_last_chunk_mut: [GivesOptional], Sequence() =>
        chunk(name, turbofish, quote_spanned!(span=> &mut));
    split_at: [OnlyReads, Harmless], Sequence(a) =>
        quote_spanned!(span=> let i = a; __view!(v.#name(i), (&v[..i], &v[i..])));
    split_at_mut: [], Sequence(a) =>
        quote_spanned!(span=> let i = a; __view!(v.#name(i), (&mut v[..i], &mut v[i..])));
    as_slice: [OnlyReads], Sequence() => quote_spanned!(span=> __view!(v.#name(), &v[..]));
    as_mut_slice: [Mutates, PassesBorrow], Sequence() => quote_spanned!(span=> __view!(v.#name(), &mut v[..]));
    // ndarray's, which gives the elements only if they lie in order.
    as_slice_mut: [], Sequence() => quote_spanned!(span=> __view!(v.#name(), Some(&mut v[..])));

    push: [Mutates, Stores], SureSequence(a) => quote_spanned!(span=> __flow!(v[v.len()], a); __plain!(v.push(a)););
    pop: [Mutates, GivesOptional], SureSequence() =>
        quote_spanned!(span=> if v.is_empty() { None } else { Some(v.remove(v.len() - 1)) });
    remove: [Mutates], SureSequence(a) =>
        quote_spanned!(span=> let (i, n) = (a, v.len()); let mut removed = __view!(v.remove(i), v[i]);
            __shift!(v[i..n - 1], v[i + 1..n]); __flow!(v[n - 1], ()); removed);
    insert: [Mutates, Stores], SureSequence(a, b) => quote_spanned!(span=> let (i, n, mut new) = (a, v.len(), b);
        __plain!(v.insert(i, new)); __shift!(v[i + 1..n + 1], v[i..n]); __flow!(v[i], new););
    swap: [Mutates], SureSequence(a, b) =>
        quote_spanned!(span=> let (i, j) = (a, b); __plain!(v.swap(i, j)); __swap!(v[i], v[j]););
    clear: [Mutates], SureSequence() => quote_spanned!(span=> __flow!(v[..], ()); __plain!(v.clear()););
    truncate: [Mutates], SureSequence(a) =>
        quote_spanned!(span=> let n = a; if n < v.len() { __flow!(v[n..], ()); } __plain!(v.truncate(n)););
    fill: [Mutates, Stores, ClonesArgument], SureSequence(a) =>
        quote_spanned!(span=> let mut new = a; for i in 0..v.len() { __flow!(v[i], new); } __plain!(v.fill(new)););
    copy_from_slice | clone_from_slice: [Mutates, Stores], Sequence(a) =>
        quote_spanned!(span=> __plain!(v.#name(a)); __flow!(v[..], a[..]););
    swap_with_slice: [Mutates, Stores], Sequence(a) =>
        quote_spanned!(span=> __plain!(v.#name(a)); __swap!(v[..], a[..]););
    extend_from_slice: [Mutates, Stores, ClonesElements], Sequence(a) =>
        quote_spanned!(span=> let (n, m) = (v.len(), __plain!(a.len()));
            __plain!(v.#name(a)); __flow!(v[n..n + m], a[..m]););
    append: [Mutates, Stores], Sequence(a) => quote_spanned!(span=> let (n, m) = (v.len(), __plain!(a.len()));
        __plain!(v.#name(a)); __shift!(v[n..n + m], a[..m]););
    copy_within: [Mutates], Sequence(a, b) =>
        quote_spanned!(span=> let (from, to) = (__plain!(__rt::span_of(&a, v.len())), b);
            let (start, n) = (__plain!(from.start), __plain!(from.len()));
            __plain!(v.copy_within(from, to)); __flow!(v[to..to + n], v[start..start + n]););
    // `drain`, as a `Vec` of what it yields.
    __drained: [Mutates], Sequence(a) =>
        quote_spanned!(span=> let (gone, n) = (__plain!(__rt::span_of(&a, v.len())), v.len());
            let (start, end) = (__plain!(gone.start), __plain!(gone.end));
            let mut drained = __view!(__rt::Vec::from_iter(v.drain(gone)), v[start..end]);
            __shift!(v[start..n - (end - start)], v[end..n]); __flow!(v[n - (end - start)..n], ()); drained);
    split_off: [Mutates], Sequence(a) => quote_spanned!(span=> v.__drained(a..));
    swap_remove: [Mutates], Sequence(a) =>
        quote_spanned!(span=> let i = a; v.swap(i, v.len() - 1); v.remove(v.len() - 1));
    resize: [Mutates, Stores, ClonesArgument], Sequence(a, b) =>
        quote_spanned!(span=> let (n, mut new) = (a, b); for i in v.len()..n { __flow!(v[i], new); }
            if n < v.len() { __flow!(v[n..], ()); } __plain!(v.resize(n, new)););
    concat: [], Sequence() =>
        quote_spanned!(span=> v.iter().flat_map(|part| part.iter()).cloned().collect::<__rt::Vec<_>>());
    repeat: [], SureSequence(a) =>
        quote_spanned!(span=> v.iter().cloned().cycle().take(a * v.len()).collect::<__rt::Vec<_>>());
    reserve | shrink_to_fit | capacity: [], Sequence() => quote_spanned!(span=> __plain!(v.#name()));
    reserve: [], Sequence(a) => quote_spanned!(span=> __plain!(v.#name(a)));

    reverse: [Mutates], SureSequence() =>
        rearranged(span, quote_spanned!(span=> __rt::order(&v[..], |order| order.reverse())));
    rotate_left | rotate_right: [Mutates], Sequence(a) =>
        rearranged(span, quote_spanned!(span=> __rt::order(&v[..], |order| order.#name(a))));
    sort | sort_unstable: [], Sequence() =>
        rearranged(span, quote_spanned!(span=> __rt::order_by(&v[..], ::core::cmp::Ord::cmp, |order, by| order.sort_by(by))));
    sort_by | sort_unstable_by: [Mutates], Sequence(f) =>
        rearranged(span, quote_spanned!(span=> __rt::order_by(&v[..], f, |order, by| order.#name(by))));
    sort_by_key | sort_unstable_by_key: [Mutates], Sequence(f) =>
        rearranged(span, quote_spanned!(span=> __rt::order_by_key(&v[..], f)));
    select_nth_unstable_by: [Mutates], Sequence(a, f) => {
        let order = quote_spanned!(span=> __rt::order_by(&v[..], f, |order, by| { order.#name(nth, by); }));
        let rearrange = rearranged(span, order);
        quote_spanned!(span=> let nth = a; #rearrange
            __view!(__rt::split_around(&mut v[..], nth), (&mut v[..nth], &mut v[nth], &mut v[nth + 1..])))
    };
    retain: [Mutates], Sequence(f) => kept(span, quote_spanned!(span=> __rt::order_of_kept(&v[..], f)));
    dedup: [Mutates], Sequence() =>
        kept(span, quote_spanned!(span=> __rt::order(&v[..], |order| order.dedup_by(|i, j| v[*i] == v[*j]))));
};

fn with_last(span: Span, code: TokenStream) -> TokenStream {
    quote_spanned!(span=> let last = __plain!(v.len().saturating_sub(1)); #code)
}

/// An array at one end of `v`, and the rest if the method splits. Only its type tells the array's length.
fn chunk(name: &Ident, turbofish: TokenStream, borrow: TokenStream) -> TokenStream {
    let (span, text) = (name.span(), name.to_string());
    let (front, back) = (
        quote_spanned!(span=> #borrow v[..cut]),
        quote_spanned!(span=> #borrow v[cut..n]),
    );
    let (pattern, cut, shape) = match text.trim_end_matches("_mut") {
        "first_chunk" => (
            quote_spanned!(span=> it),
            quote_spanned!(span=> it.len()),
            front,
        ),
        "last_chunk" => (
            quote_spanned!(span=> it),
            quote_spanned!(span=> n - it.len()),
            back,
        ),
        _ => (
            quote_spanned!(span=> (it, _)),
            quote_spanned!(span=> it.len()),
            quote_spanned!(span=> (#front, #back)),
        ),
    };
    quote_spanned!(span=> let n: usize = __plain!(v.len());
        let found = __plain!(v.#name #turbofish());
        let cut: usize = __plain!(match &found { Some(#pattern) => #cut, None => 0 });
        __view!(found, Some(#shape)))
}

/// Puts `v` in the given order: a `Vec` of old positions, which may leave some out.
fn rearranged(span: Span, order: TokenStream) -> TokenStream {
    quote_spanned!(span=> let order = __plain!(__rt::as_swaps(#order, v.len()));
        for i in 0..order.len() { let from = __plain!(order[i]); __plain!(v.swap(i, from)); __swap!(v[i], v[from]); })
}

/// The same, and drops those that are left out.
fn kept(span: Span, order: TokenStream) -> TokenStream {
    let rearrange = rearranged(span, order);
    quote_spanned!(span=> #rearrange v.truncate(order.len());)
}
