//! The rule of `A = U S V'`: a singular value decomposition, or with `U = V` that of a symmetric matrix.
//!
//! With `P = U' dA V`, the values change by the diagonal of `P`. The vectors turn into each other by
//! its other entries, over the gaps between the values.

use crate::integrations::dense::names::*;
use crate::protocol::Reciprocal;
use alloc::vec::Vec;

/// Values that are closer than this many roundings of the largest one count as equal.
const ROUNDINGS: f64 = 1024.0;

/// A matrix, column after column.
pub struct Table<T> {
    rows: usize,
    columns: usize,
    entries: Vec<T>,
}

impl<T: Copy> Table<T> {
    pub fn new((rows, columns): (usize, usize), entry: impl Fn(usize, usize) -> T) -> Self {
        let entries = (0..rows * columns)
            .map(|k| entry(k % rows, k / rows))
            .collect();
        Self {
            rows,
            columns,
            entries,
        }
    }

    fn shape(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    fn at(&self, i: usize, j: usize) -> T {
        self.entries[i + j * self.rows]
    }

    pub fn transposed(&self) -> Self {
        Table::new((self.columns, self.rows), |i, j| self.at(j, i))
    }

    fn map<U: Copy>(&self, entry: impl Fn(usize, usize, T) -> U) -> Table<U> {
        Table::new(self.shape(), |i, j| entry(i, j, self.at(i, j)))
    }

    fn times<N: Along<T>>(&self, terms: &Table<N>) -> Table<N> {
        let (rows, columns) = (self.rows, terms.columns);
        let entries = product_of([rows, self.columns, columns], &self.entries, &terms.entries);
        Table {
            rows,
            columns,
            entries,
        }
    }
}

fn plus<N: Cell>(a: &Table<N>, b: &Table<N>) -> Table<N> {
    a.map(|i, j, own| own + b.at(i, j))
}

/// The factors, or changes of them.
pub struct Factors<T> {
    pub u: Table<T>,
    pub v: Table<T>,
    pub values: Vec<T>,
}

impl<X: Coefficient> Factors<X> {
    /// The changes of the vectors, given `dA V`, `dA' U` and `P`.
    fn turned<N: Along<X>>(
        &self,
        by_v: &Table<N>,
        by_u: &Table<N>,
        p: &Table<N>,
        is_symmetric: bool,
    ) -> [Table<N>; 2] {
        let (common, opposite) = self.turns(p, p, is_symmetric);
        [
            (&self.u, plus(&common, &opposite), by_v),
            (
                &self.v,
                common.map(|i, j, own| own - opposite.at(i, j)),
                by_u,
            ),
        ]
        .map(|(vectors, turn, moved)| plus(&vectors.times(&turn), &self.outside(vectors, moved)))
    }

    /// The symmetric part of `even` over the values' differences, and the antisymmetric part of `odd` over their sums.
    fn turns<N: Along<X>>(
        &self,
        even: &Table<N>,
        odd: &Table<N>,
        is_symmetric: bool,
    ) -> (Table<N>, Table<N>) {
        let over = |part: N, gap: X| part.chain(Reciprocal(gap + gap));
        let s = &self.values;
        (
            even.map(|i, j, own| {
                if i == j {
                    N::zero()
                } else {
                    over(own + even.at(j, i), s[j] - s[i])
                }
            }),
            odd.map(|i, j, own| {
                if i == j || is_symmetric {
                    N::zero()
                } else {
                    over(own - odd.at(j, i), s[j] + s[i])
                }
            }),
        )
    }

    /// The part of each column of `moved` that `vectors` do not span, over its value.
    fn outside<N: Along<X>>(&self, vectors: &Table<X>, moved: &Table<N>) -> Table<N> {
        if vectors.rows == vectors.columns {
            return moved.map(|_, _, _| N::zero());
        }
        let inside = vectors.times(&vectors.transposed().times(moved));
        moved.map(|i, j, own| (own - inside.at(i, j)).chain(Reciprocal(self.values[j])))
    }
}

/// The result lists `U` and `V'` if it has them, and then the values.
pub struct Spectral {
    factors: Factors<f64>,
    is_symmetric: bool,
    has_vectors: [bool; 2],
    epsilon: f64,
}

impl Spectral {
    pub fn new(
        factors: Factors<f64>,
        is_symmetric: bool,
        has_vectors: [bool; 2],
        epsilon: f64,
    ) -> Self {
        let rule = Self {
            factors,
            is_symmetric,
            has_vectors,
            epsilon,
        };
        if has_vectors != [false; 2] {
            rule.require_distinct("no derivative of their vectors; ask for the values alone, with `symmetric_eigenvalues` or `singular_values`");
        }
        rule
    }

    fn require_distinct(&self, lacking: &str) {
        let Factors { u, v, values } = &self.factors;
        let least = ROUNDINGS
            * self.epsilon
            * values
                .iter()
                .fold(0.0, |largest, value| value.abs().max(largest));
        let mut sorted = values.clone();
        // A matrix that is not square has as good as further values, which are zero.
        sorted.extend((u.rows != v.rows).then_some(0.0));
        sorted.sort_by(f64::total_cmp);
        if let Some(&[a, b]) = sorted.windows(2).find(|pair| pair[1] - pair[0] <= least) {
            let values = if self.is_symmetric {
                "eigenvalues"
            } else {
                "singular values"
            };
            panic!(
                "the {values} {a:e} and {b:e} are equal up to rounding, so #[differentiate] has {lacking}"
            );
        }
    }

    /// Where an entry of the matrix is in the operand. Of a symmetric one only the lower triangle is read.
    fn position(&self, i: usize, j: usize) -> usize {
        let (i, j) = if self.is_symmetric {
            (i.max(j), i.min(j))
        } else {
            (i, j)
        };
        i + j * self.factors.u.rows
    }

    fn change<X: Coefficient, N: Along<X>>(
        &self,
        at: &Factors<X>,
        operand: &[N],
        of_vectors: bool,
    ) -> Factors<N> {
        let change = Table::new((at.u.rows, at.v.rows), |i, j| operand[self.position(i, j)]);
        let by_v = at.v.transposed().times(&change.transposed()).transposed();
        let p = at.u.transposed().times(&by_v);
        let [u, v] = match of_vectors {
            true => at.turned(
                &by_v,
                &at.u.transposed().times(&change).transposed(),
                &p,
                self.is_symmetric,
            ),
            false => [(); 2].map(|()| Table::new((0, 0), |_, _| N::zero())),
        };
        Factors {
            u,
            v,
            values: (0..p.rows).map(|k| p.at(k, k)).collect(),
        }
    }

    /// The factors, with the tangents that those of the matrix give them in second order.
    fn at<X: Coefficient>(&self, matrix: &[X]) -> Factors<X> {
        let Factors { u, v, values } = &self.factors;
        let [u, v] = [u, v].map(|vectors| vectors.map(|_, _, entry| constant::<X>(entry)));
        let at = Factors {
            u,
            v,
            values: values.iter().map(|&value| constant(value)).collect(),
        };
        if X::LANES == 1 {
            return at;
        }
        self.require_distinct("no second derivatives of them");
        let tangents: Vec<X> = matrix
            .iter()
            .map(|&entry| entry - X::from_value(entry.value()))
            .collect();
        let change = self.change(&at, &tangents, true);
        Factors {
            u: plus(&at.u, &change.u),
            v: plus(&at.v, &change.v),
            values: at
                .values
                .iter()
                .zip(change.values)
                .map(|(&value, change)| value + change)
                .collect(),
        }
    }
}

impl DenseRule for Spectral {
    fn push<X: Coefficient, N: Along<X>>(&self, at: &Point<X>, tangent: &[N], sum: &mut [N]) {
        let Factors { u, v, values } = self.change(
            &self.at(at.operands[0]),
            tangent,
            self.has_vectors != [false; 2],
        );
        let vectors = [u, v.transposed()]
            .into_iter()
            .zip(self.has_vectors)
            .filter(|(_, is_there)| *is_there);
        let terms = vectors.flat_map(|(table, _)| table.entries).chain(values);
        sum.iter_mut()
            .zip(terms)
            .for_each(|(sum, term)| *sum = *sum + term);
    }

    fn pull<X: Coefficient, N: Along<X>>(&self, at: &Point<X>, seed: &[N], sum: &mut [N]) {
        let at = self.at(at.operands[0]);
        let (of_values, [has_u, has_v]) = (&seed[seed.len() - at.values.len()..], self.has_vectors);
        let count = of_values.len();
        let mut p = Table::new((count, count), |i, j| {
            if i == j { of_values[i] } else { N::zero() }
        });
        let mut adjoint = Table::new((at.u.rows, at.v.rows), |_, _| N::zero());
        if has_u || has_v {
            let start = if has_u { at.u.entries.len() } else { 0 };
            let of_u = at.u.map(|i, j, _| {
                if has_u {
                    seed[i + j * at.u.rows]
                } else {
                    N::zero()
                }
            });
            let of_v = at.v.map(|i, j, _| {
                if has_v {
                    seed[start + j + i * count]
                } else {
                    N::zero()
                }
            });
            let (g, h) = (
                at.u.transposed().times(&of_u),
                at.v.transposed().times(&of_v),
            );
            // The transpose divides first, and then takes the parts. A difference changes its sign with its indices.
            let even = plus(&g, &h).map(|i, j, own| if i < j { own } else { -own });
            let (common, opposite) = at.turns(
                &even,
                &g.map(|i, j, own| own - h.at(i, j)),
                self.is_symmetric,
            );
            p = p.map(|i, j, own| {
                own + opposite.at(i, j)
                    + if i < j {
                        common.at(i, j)
                    } else {
                        -common.at(i, j)
                    }
            });
            adjoint = plus(
                &at.v
                    .times(&at.outside(&at.u, &of_u).transposed())
                    .transposed(),
                &at.u.times(&at.outside(&at.v, &of_v).transposed()),
            );
        }
        let inside = at.u.times(&at.v.times(&p.transposed()).transposed());
        for (k, term) in plus(&adjoint, &inside).entries.into_iter().enumerate() {
            let position = self.position(k % at.u.rows, k / at.u.rows);
            sum[position] = sum[position] + term;
        }
    }
}
