//! The windows of pooling, one channel of one image at a time: a *plane*, whose windows fit the cache.

use crate::Tensor;
use crate::array::threads;
use crate::array::windows::{Steps, Track, Windows};
use autodiff_runtime::{Real, chain};

pub struct Pooling {
    windows: Windows,
    /// For each element of the window.
    tracks: Vec<Option<Track>>,
}

impl Pooling {
    #[track_caller]
    pub fn new(
        operation: &str,
        shape: &[usize],
        size: usize,
        [stride, padding]: [usize; 2],
    ) -> Self {
        assert!(
            padding <= size / 2,
            "`{operation}` got a padding of {padding}, more than half of its window of {size}"
        );
        let steps = Steps {
            stride,
            padding,
            dilation: 1,
        };
        let windows = Windows::new(operation, shape, [size; 2], steps);
        let track = |element| windows.track(element, 0..windows.counts[0]);
        Self {
            tracks: (0..windows.elements()).map(track).collect(),
            windows,
        }
    }

    pub fn image_shape(&self) -> &[usize] {
        &self.windows.image
    }

    /// Of shape `[batch, channels, window's elements, rows, columns]`, with zeros for the padding.
    pub fn patches<F: Real>(&self, images: &[F]) -> Tensor<F> {
        let ([batch, channels, ..], [rows, columns]) = (self.windows.image, self.windows.counts);
        Tensor::written(
            &[batch, channels, self.tracks.len(), rows, columns],
            |all| {
                self.for_each_plane(all, self.patches_len(), &|plane, patches, _| {
                    self.read(images, plane, F::zero(), patches)
                })
            },
        )
    }

    /// The transpose of [`patches`](Self::patches).
    pub fn add_patches<F: Real>(&self, patches: &[F], images: &mut [F]) {
        self.for_each_plane(images, self.windows.pixels(), &|plane, sums, _| {
            self.add_back(&patches[plane * self.patches_len()..], sums)
        });
    }

    /// A NaN beats everything.
    pub fn maxima<F: Real>(&self, images: &[F]) -> Tensor<F> {
        self.by_window(&|plane, maxima, patches| {
            self.read(images, plane, F::neg_infinity(), patches);
            maxima.fill(F::neg_infinity());
            self.each(patches, maxima, |&mut new, old| {
                *old = if (new > *old) | new.is_nan() {
                    new
                } else {
                    *old
                }
            });
        })
    }

    pub fn maxima_tangent<F: Real>(&self, at: [&[F]; 2], tangent: &[F]) -> Tensor<F> {
        self.by_window(&|plane, sums, shares| {
            self.write_shares(at, plane, shares);
            let mut terms = vec![F::zero(); shares.len()];
            self.read(tangent, plane, F::zero(), &mut terms);
            for (share, term) in shares.iter_mut().zip(terms) {
                *share = chain(term, *share);
            }
            sums.fill(F::zero());
            self.each(shares, sums, |&mut term, sum| *sum += term);
        })
    }

    pub fn add_maxima_adjoint<F: Real>(&self, at: [&[F]; 2], seed: &[F], images: &mut [F]) {
        self.for_each_plane(images, self.windows.pixels(), &|plane, sums, terms| {
            self.write_shares(at, plane, terms);
            self.each(terms, &mut self.of_plane(seed, plane), |term, &mut seed| {
                *term = chain(seed, *term)
            });
            self.add_back(terms, sums);
        });
    }

    /// How much of its window's maximum is owed to each element. Ties share it equally.
    fn write_shares<F: Real>(&self, [images, maxima]: [&[F]; 2], plane: usize, shares: &mut [F]) {
        let mut by_window = self.of_plane(maxima, plane);
        // The padding must differ from the maximum, even from an infinite one.
        self.each(shares, &mut by_window, |x, best| {
            *x = if best.is_zero() { F::one() } else { F::zero() }
        });
        self.read_inside(images, plane, shares);
        self.each(shares, &mut by_window, |x, &mut best| {
            *x = if (*x == best) | x.is_nan() {
                F::one()
            } else {
                F::zero()
            }
        });
        by_window.fill(F::zero());
        self.each(shares, &mut by_window, |&mut wins, count| *count += wins);
        self.each(shares, &mut by_window, |wins, &mut count| *wins /= count);
    }

    fn patches_len(&self) -> usize {
        self.tracks.len() * self.windows.positions()
    }

    fn of_plane<F: Real>(&self, by_window: &[F], plane: usize) -> Vec<F> {
        by_window[plane * self.windows.positions()..][..self.windows.positions()].to_vec()
    }

    /// Shows each element of a plane's patches with the number of its window.
    #[inline]
    fn each<F>(&self, patches: &mut [F], by_window: &mut [F], each: impl Fn(&mut F, &mut F)) {
        for elements in patches.chunks_mut(self.windows.positions()) {
            for (element, own) in elements.iter_mut().zip(&mut *by_window) {
                each(element, own);
            }
        }
    }

    fn by_window<F: Real>(&self, work: &PlaneWork<'_, F>) -> Tensor<F> {
        let ([batch, channels, ..], [rows, columns]) = (self.windows.image, self.windows.counts);
        Tensor::written(&[batch, channels, rows, columns], |results| {
            self.for_each_plane(results, self.windows.positions(), work)
        })
    }

    /// Each plane has `len` of the `results`.
    fn for_each_plane<F: Real>(&self, results: &mut [F], len: usize, work: &PlaneWork<'_, F>) {
        let [batch, channels, ..] = self.windows.image;
        let threads = threads::for_elements(batch * channels * self.patches_len());
        threads::split(results, len, threads, &|first, results| {
            Tensor::written(&[self.patches_len()], |patches| {
                for (plane, own) in (first..).zip(results.chunks_mut(len)) {
                    work(plane, own, patches);
                }
            });
        });
    }

    fn read<F: Real>(&self, images: &[F], plane: usize, border: F, patches: &mut [F]) {
        patches.fill(border);
        self.read_inside(images, plane, patches);
    }

    fn read_inside<F: Real>(&self, images: &[F], plane: usize, patches: &mut [F]) {
        for (track, values) in self
            .tracks
            .iter()
            .zip(patches.chunks_mut(self.windows.positions()))
        {
            if let Some(track) = track {
                track.read(&images[plane * self.windows.pixels()..], values);
            }
        }
    }

    fn add_back<F: Real>(&self, patches: &[F], sums: &mut [F]) {
        for (track, terms) in self
            .tracks
            .iter()
            .zip(patches.chunks(self.windows.positions()))
        {
            if let Some(track) = track {
                track.add_back(terms, sums);
            }
        }
    }
}

/// Is given the number of a plane, its results, and room for its patches.
type PlaneWork<'a, F> = dyn Fn(usize, &mut [F], &mut [F]) + Sync + 'a;
