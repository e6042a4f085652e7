//! Which products give the entries of a pattern, and where in them each entry is.

use super::colouring::{self, Colours};
use super::matrix::Shared;
use super::products::{Groups, LANES, Products};
use super::reads::Reads;
use super::{Pattern, search};
use alloc::{vec, vec::Vec};

/// What a reverse sweep costs, in lanes of a forward one.
const COST_OF_PULL: usize = 2;
/// A matrix of up to this many columns is not worth a search.
pub const FEW_COLUMNS: usize = 32;

#[derive(Clone)]
pub struct Plan {
    pub pattern: Shared<Pattern>,
    columns: Colours,
    /// For each run of [`LANES`] colours of columns.
    pushed: Vec<Reads>,
    rows: Colours,
    /// For each colour of rows.
    pulled: Vec<Reads>,
}

/// The entries of a matrix that is needed once.
pub fn entries(matrix: &mut dyn Products) -> (Shared<Pattern>, Vec<f64>) {
    let pattern = match matrix.shape() {
        (rows, columns @ ..=FEW_COLUMNS) => Pattern::full(rows, columns),
        _ => search::pattern(matrix),
    };
    let plan = Plan::general(pattern, matrix.can_pull());
    let values = plan.values(matrix);
    (plan.pattern, values)
}

impl Plan {
    /// The longest rows are coloured among themselves and pulled: none, some or all of them.
    pub fn general(pattern: Pattern, can_pull: bool) -> Self {
        let is_pulled = match can_pull {
            true => rows_to_pull(&pattern),
            false => vec![false; pattern.rows()],
        };
        let columns = colouring::of_columns(&pattern.with_rows(|row| !is_pulled[row]).transposed());
        let rows = colouring::of_columns(&pattern.with_rows(|row| is_pulled[row]));
        let mut plan = Self::unread(pattern, columns, rows);
        for (row, column, at) in Shared::clone(&plan.pattern).entries() {
            match is_pulled[row] {
                true => plan.pulled[plan.rows.of[row] as usize].push(column, at),
                false => plan.read_pushed(row, column, at),
            }
        }
        plan
    }

    pub fn symmetric(pattern: Pattern) -> Self {
        let (columns, rows) = (
            colouring::star(&pattern),
            Colours {
                of: Vec::new(),
                count: 0,
            },
        );
        let mut plan = Self::unread(pattern, columns, rows);
        for (row, column, at) in Shared::clone(&plan.pattern).entries() {
            match plan.columns.of[column] <= plan.columns.of[row] {
                true => plan.read_pushed(row, column, at),
                false => plan.read_pushed(column, row, at),
            }
        }
        plan
    }

    fn unread(pattern: Pattern, columns: Colours, rows: Colours) -> Self {
        Self {
            pattern: Shared::new(pattern),
            pushed: vec![Reads::default(); columns.count.div_ceil(LANES)],
            pulled: vec![Reads::default(); rows.count],
            columns,
            rows,
        }
    }

    fn read_pushed(&mut self, row: usize, column: usize, at: usize) {
        let colour = self.columns.of[column] as usize;
        self.pushed[colour / LANES].push(row * LANES + colour % LANES, at);
    }

    pub fn colours(&self) -> usize {
        self.columns.count + self.rows.count
    }

    pub fn values(&self, matrix: &mut dyn Products) -> Vec<f64> {
        let mut values = Vec::with_capacity(self.pattern.indices.len());
        for (groups, reads) in
            Groups::runs(&self.columns.of, self.columns.count, LANES).zip(&self.pushed)
        {
            matrix.read_sums(groups, reads, &mut values);
        }
        for (colour, reads) in (0..).zip(&self.pulled) {
            let weights: Vec<f64> = self
                .rows
                .of
                .iter()
                .map(|&own| f64::from(own == colour))
                .collect();
            reads.gather(&matrix.pull(&weights), &mut values);
        }
        values
    }
}

/// Judges each choice by the least number of colours that it can take: the longest row that is
/// pushed, and the longest column among the rows that are pulled.
fn rows_to_pull(pattern: &Pattern) -> Vec<bool> {
    let order = pattern.rows_by_length();
    let length = |rank: usize| order.get(rank).map_or(0, |&row| pattern.row(row).len());
    let (mut depths, mut deepest) = (vec![0_usize; pattern.columns], 0);
    // The first run has this many lanes, whether they are used or not.
    let (mut least, mut pulled) = (length(0).saturating_sub(LANES), 0);
    for (rank, &row) in order.iter().enumerate() {
        for &column in pattern.row(row) {
            depths[column] += 1;
            deepest = deepest.max(depths[column]);
        }
        let cost = length(rank + 1).saturating_sub(LANES) + COST_OF_PULL * deepest;
        if cost < least {
            (least, pulled) = (cost, rank + 1);
        }
    }
    let mut is_pulled = vec![false; pattern.rows()];
    order[..pulled]
        .iter()
        .for_each(|&row| is_pulled[row] = true);
    is_pulled
}
