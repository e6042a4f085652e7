//! Greedy colourings. They try 64 colours at a time, as the bits of a word, so that a long row costs
//! no more than its length.

use super::Pattern;
use super::products::NO_GROUP;
use alloc::{vec, vec::Vec};

#[derive(Clone)]
pub struct Colours {
    /// [`NO_GROUP`] for a column without entries.
    pub of: Vec<u32>,
    pub count: usize,
}

/// Columns that share a row get different colours. `rows_of` lists the rows of each column.
pub fn of_columns(rows_of: &Pattern) -> Colours {
    colour(
        rows_of,
        (0..rows_of.rows()).collect(),
        |column, used, _, _| {
            rows_of
                .row(column)
                .iter()
                .fold(0, |taken, &row| taken | used[row])
        },
    )
}

/// A star colouring of a symmetric pattern, in which the neighbours of a vertex that have a lower
/// colour than its own all differ. So each entry can be read in the row of its higher colour.
pub fn star(symmetric: &Pattern) -> Colours {
    // A vertex of a low colour leaves its neighbours free, so the busiest come first.
    colour(
        symmetric,
        symmetric.rows_by_length(),
        |vertex, used, colours, first| {
            let neighbours = symmetric.row(vertex).iter();
            neighbours.fold(used[vertex], |taken, &neighbour| {
                let lower = 1_u64
                    .unbounded_shl(colours[neighbour].saturating_sub(first))
                    .wrapping_sub(1);
                taken | used[neighbour] & lower
            })
        },
    )
}

/// `taken` is given a column, the colours that each row has so far, all colours, and the first of the current 64.
fn colour(
    rows_of: &Pattern,
    mut waiting: Vec<usize>,
    taken: impl Fn(usize, &[u64], &[u32], u32) -> u64,
) -> Colours {
    let mut colours = Colours {
        of: vec![NO_GROUP; rows_of.rows()],
        count: 0,
    };
    let (mut used, mut first) = (vec![0_u64; rows_of.columns], 0);
    waiting.retain(|&column| !rows_of.row(column).is_empty());
    while !waiting.is_empty() {
        waiting.retain(|&column| {
            let free = taken(column, &used, &colours.of, first).trailing_ones();
            if free < u64::BITS {
                colours.of[column] = first + free;
                colours.count = colours.count.max((first + free) as usize + 1);
                rows_of
                    .row(column)
                    .iter()
                    .for_each(|&row| used[row] |= 1 << free);
            }
            free == u64::BITS
        });
        used.fill(0);
        first += u64::BITS;
    }
    colours
}
