//! A convolution and its two transposes, as matrix products.
//!
//! The windows of a *tile*, some rows of the result, are laid out as the columns of a matrix. A
//! tile is small enough for the cache, and spans several small images so that the product is wide.

use crate::Tensor;
use crate::array::matrices::{Factors, Sharing, write};
use crate::array::windows::{Track, Windows};
use crate::array::{kernels, threads};
use autodiff_runtime::Real;
use ndarray::ArrayView2;
use std::ops::Range;

/// The elements of a tile's windows, unless that would leave too few columns.
const TILE: usize = 1 << 19;
const FEWEST_COLUMNS: usize = 512;

#[derive(Clone, Copy)]
pub struct Convolution {
    pub windows: Windows,
    pub weight: [usize; 4],
    pub groups: usize,
}

/// Rows of the result for one group. They are counted through consecutive images.
struct Tile {
    rows: Range<usize>,
    group: usize,
    columns: usize,
}

/// The rows of a tile that lie in one image.
struct Piece {
    image: usize,
    rows: Range<usize>,
    columns: Range<usize>,
}

impl Convolution {
    pub fn apply<F: Real>(
        &self,
        images: &Tensor<F>,
        weight: &Tensor<F>,
        factors: Factors,
    ) -> Tensor<F> {
        let (images, weight): (&[F], &[F]) = (&images.flat(), &weight.flat());
        let ([rows, columns], (threads, sharing)) = (self.windows.counts, self.sharing());
        Tensor::written(
            &[self.windows.image[0], self.weight[0], rows, columns],
            |results| {
                threads::split(results, self.result_len(), threads, &|first, results| {
                    for tile in self.tiles(results.len() / self.result_len()) {
                        let patches = self.patches(&images[first * self.image_len()..], &tile);
                        let sums = Tensor::written(&[self.outputs(), tile.columns], |sums| {
                            write(
                                self.filters(weight, &tile),
                                patches.matrix(),
                                factors,
                                sharing,
                                sums,
                            );
                        });
                        let sums: &[F] = &sums.flat();
                        self.for_each_result_run(&tile, |in_result, in_tile| {
                            results[in_result].copy_from_slice(&sums[in_tile])
                        });
                    }
                });
            },
        )
    }

    pub fn images_adjoint<F: Real>(&self, seed: &Tensor<F>, weight: &Tensor<F>) -> Tensor<F> {
        let (seed, weight): (&[F], &[F]) = (&seed.flat(), &weight.flat());
        let (threads, sharing) = self.sharing();
        Tensor::written(&self.windows.image, |images| {
            threads::split(images, self.image_len(), threads, &|first, images| {
                images.fill(F::zero());
                for tile in self.tiles(images.len() / self.image_len()) {
                    let seed = self.gathered(&seed[first * self.result_len()..], &tile);
                    Tensor::written(&[self.taps(), tile.columns], |terms| {
                        write(
                            self.filters(weight, &tile).t(),
                            seed.matrix(),
                            Factors::Derivatives,
                            sharing,
                            terms,
                        );
                        self.for_each_track(&tile, |track, plane, tap| {
                            if let Some(track) = track {
                                track.add_back_padded(&mut terms[tap], &mut images[plane]);
                            }
                        });
                    });
                }
            });
        })
    }

    pub fn weight_adjoint<F: Real>(&self, seed: &Tensor<F>, images: &Tensor<F>) -> Tensor<F> {
        let (seed, images): (&[F], &[F]) = (&seed.flat(), &images.flat());
        let ((threads, sharing), batch) = (self.sharing(), self.windows.image[0]);
        let mut shares: Vec<Tensor<F>> = (0..threads)
            .map(|_| Tensor::written(&self.weight, |_| {}))
            .collect();
        threads::split(&mut shares, 1, threads, &|share, own| {
            let (first, end) = (batch * share / threads, batch * (share + 1) / threads);
            let sums = own[0].values_mut();
            sums.fill(F::zero());
            for tile in self.tiles(end - first) {
                let seed = self.gathered(&seed[first * self.result_len()..], &tile);
                let patches = self.patches(&images[first * self.image_len()..], &tile);
                let terms = Tensor::written(&[self.outputs(), self.taps()], |terms| {
                    write(
                        seed.matrix(),
                        patches.matrix().t(),
                        Factors::Derivatives,
                        sharing,
                        terms,
                    );
                });
                kernels::add(&mut sums[tile.group * terms.numel()..], &terms.flat());
            }
        });
        let sum = shares.into_iter().reduce(|mut sum, share| {
            kernels::add(sum.values_mut(), &share.flat());
            sum
        });
        sum.expect("there is a thread")
    }

    /// Of one group.
    fn outputs(&self) -> usize {
        self.weight[0] / self.groups
    }

    /// The length of one filter.
    fn taps(&self) -> usize {
        self.weight[1] * self.windows.elements()
    }

    fn image_len(&self) -> usize {
        self.windows.image[1] * self.windows.pixels()
    }

    fn result_len(&self) -> usize {
        self.weight[0] * self.windows.positions()
    }

    /// The threads among which the images are shared, and whether each product is.
    fn sharing(&self) -> (usize, Sharing) {
        let batch = self.windows.image[0];
        Sharing::of_batch(
            batch,
            (batch * self.result_len()).saturating_mul(self.taps()),
        )
    }

    fn tiles(&self, images: usize) -> impl Iterator<Item = Tile> {
        let ([rows, columns], groups) = (self.windows.counts, self.groups);
        let most_rows = (TILE / self.taps().max(1))
            .max(FEWEST_COLUMNS)
            .div_ceil(columns);
        let count = (images * rows).div_ceil(most_rows);
        let start =
            move |index: usize| (index as u64 * (images * rows) as u64 / count as u64) as usize;
        (0..count * groups).map(move |index| {
            let rows = start(index / groups)..start(index / groups + 1);
            Tile {
                columns: rows.len() * columns,
                group: index % groups,
                rows,
            }
        })
    }

    fn pieces(&self, tile: &Tile) -> impl Iterator<Item = Piece> {
        let ([rows, columns], Range { start, end }) = (self.windows.counts, tile.rows.clone());
        (start / rows..end.div_ceil(rows)).map(move |image| {
            let (from, to) = (start.max(image * rows), end.min((image + 1) * rows));
            Piece {
                image,
                rows: from - image * rows..to - image * rows,
                columns: (from - start) * columns..(to - start) * columns,
            }
        })
    }

    /// Shows each track with its plane among the images, and its place in the tile's patches.
    #[inline]
    fn for_each_track(
        &self,
        tile: &Tile,
        mut each: impl FnMut(Option<&Track>, Range<usize>, Range<usize>),
    ) {
        let (channels, elements, pixels) = (
            self.weight[1],
            self.windows.elements(),
            self.windows.pixels(),
        );
        for piece in self.pieces(tile) {
            let tracks: Vec<_> = (0..elements)
                .map(|element| self.windows.track(element, piece.rows.clone()))
                .collect();
            for channel in 0..channels {
                let plane =
                    ((piece.image * self.groups + tile.group) * channels + channel) * pixels;
                for (element, track) in tracks.iter().enumerate() {
                    let tap = (channel * elements + element) * tile.columns;
                    each(
                        track.as_ref(),
                        plane..plane + pixels,
                        tap + piece.columns.start..tap + piece.columns.end,
                    );
                }
            }
        }
    }

    /// Shows where each run lies in the result, and in a matrix with a row for each of the tile's outputs.
    #[inline]
    fn for_each_result_run(&self, tile: &Tile, mut each: impl FnMut(Range<usize>, Range<usize>)) {
        for Piece {
            image,
            rows,
            columns,
        } in self.pieces(tile)
        {
            for output in 0..self.outputs() {
                let plane = (image * self.groups + tile.group) * self.outputs() + output;
                let start = plane * self.windows.positions() + rows.start * self.windows.counts[1];
                let row = output * tile.columns;
                each(
                    start..start + columns.len(),
                    row + columns.start..row + columns.end,
                );
            }
        }
    }

    fn patches<F: Real>(&self, images: &[F], tile: &Tile) -> Tensor<F> {
        Tensor::written(&[self.taps(), tile.columns], |patches| {
            self.for_each_track(tile, |track, plane, tap| match track {
                Some(track) => track.read_padded(&images[plane], &mut patches[tap]),
                None => patches[tap].fill(F::zero()),
            });
        })
    }

    fn gathered<F: Real>(&self, seed: &[F], tile: &Tile) -> Tensor<F> {
        Tensor::written(&[self.outputs(), tile.columns], |gathered| {
            self.for_each_result_run(tile, |in_result, in_tile| {
                gathered[in_tile].copy_from_slice(&seed[in_result])
            });
        })
    }

    fn filters<'a, F>(&self, weight: &'a [F], tile: &Tile) -> ArrayView2<'a, F> {
        let (outputs, taps) = (self.outputs(), self.taps());
        let own = &weight[tile.group * outputs * taps..][..outputs * taps];
        ArrayView2::from_shape((outputs, taps), own).expect("the sizes fit")
    }
}

impl<F> Tensor<F> {
    fn matrix(&self) -> ArrayView2<'_, F> {
        self.array()
            .view()
            .into_dimensionality()
            .expect("it has two axes")
    }
}
