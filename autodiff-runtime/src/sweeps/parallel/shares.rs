//! Dividing items among threads in the same way on every run, which work stealing would not.

use alloc::vec::Vec;
use rayon::iter::plumbing::{Producer, ProducerCallback};
use rayon::prelude::*;

/// Runs of items are dealt out in turn, so that a cost which drifts along the items is shared evenly.
const RUNS_PER_SHARE: usize = 16;

/// Folds the items into one state per thread, or fewer. Returns what `finish` makes of each, in order.
pub fn fold_shares<I: IndexedParallelIterator, State, Output: Send>(
    items: I,
    start: impl Fn() -> State + Sync,
    step: impl Fn(&mut State, I::Item) + Sync,
    finish: impl Fn(State) -> Output + Sync,
) -> Vec<Output> {
    let len = items.len();
    items.with_producer(Fold {
        len,
        start,
        step,
        finish,
    })
}

struct Fold<Start, Step, Finish> {
    len: usize,
    start: Start,
    step: Step,
    finish: Finish,
}

impl<Item, State, Output: Send, Start, Step, Finish> ProducerCallback<Item>
    for Fold<Start, Step, Finish>
where
    Start: Fn() -> State + Sync,
    Step: Fn(&mut State, Item) + Sync,
    Finish: Fn(State) -> Output + Sync,
{
    type Output = Vec<Output>;

    fn callback<P: Producer<Item = Item>>(self, producer: P) -> Vec<Output> {
        let fold = |share: Vec<P>| {
            let mut state = (self.start)();
            for run in share {
                run.into_iter()
                    .for_each(|item| (self.step)(&mut state, item));
            }
            (self.finish)(state)
        };
        deal(producer, self.len).into_par_iter().map(fold).collect()
    }
}

/// At least one share, each a list of runs that are no shorter than `with_min_len` asks.
fn deal<P: Producer>(mut rest: P, mut len: usize) -> Vec<Vec<P>> {
    let most = (len / rest.min_len().max(1)).max(1);
    let count = rayon::current_num_threads().min(most);
    let runs = count * (most / count).min(RUNS_PER_SHARE);
    let mut shares: Vec<Vec<P>> = (0..count).map(|_| Vec::new()).collect();
    for dealt in 0..runs - 1 {
        let size = len / (runs - dealt);
        let run;
        (run, rest) = rest.split_at(size);
        len -= size;
        shares[dealt % count].push(run);
    }
    shares[count - 1].push(rest);
    shares
}
