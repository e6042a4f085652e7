//! Fashion-MNIST: small grey photographs of clothes.

use differentiate::Tensor;
use flate2::read::GzDecoder;
use std::io::{self, Read};
use std::{fs::File, path::Path};

pub const DEBIAN_FOLDER: &str = "/usr/share/datasets/fashion-mnist";
pub const SIDE: usize = 28;
pub const PIXELS: usize = SIDE * SIDE;
pub const CLASSES: usize = 10;

pub struct Examples {
    /// Of shape `[examples, PIXELS]`, between 0 and 1.
    pub images: Tensor,
    pub labels: Vec<usize>,
}

/// The examples for training and those for testing. The error says how to get them.
pub fn read(folder: &str) -> Result<(Examples, Examples), String> {
    let part = |name| {
        Examples::read(folder.as_ref(), name).map_err(|error| {
            format!(
                "cannot read Fashion-MNIST from {folder}: {error}\n\
                 Run `apt install dataset-fashion-mnist`, or download the four .gz files from\n\
                 https://github.com/zalandoresearch/fashion-mnist and pass their folder."
            )
        })
    };
    Ok((part("train")?, part("t10k")?))
}

impl Examples {
    fn read(folder: &Path, part: &str) -> io::Result<Self> {
        let pixels = read_idx(folder, &format!("{part}-images-idx3-ubyte.gz"), 3)?;
        let labels = read_idx(folder, &format!("{part}-labels-idx1-ubyte.gz"), 1)?;
        let labels: Vec<usize> = labels.into_iter().map(usize::from).collect();
        if labels.is_empty()
            || pixels.len() != labels.len() * PIXELS
            || labels.iter().any(|&label| label >= CLASSES)
        {
            return Err(io::Error::other("the images and the labels do not match"));
        }
        let pixels: Vec<f32> = pixels
            .iter()
            .map(|&pixel| f32::from(pixel) / 255.0)
            .collect();
        Ok(Self {
            images: Tensor::new(&[labels.len(), PIXELS], &pixels),
            labels,
        })
    }
}

/// The bytes of a compressed IDX file with this many axes.
fn read_idx(folder: &Path, name: &str, axes: u8) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(folder.join(name))
        .and_then(|file| GzDecoder::new(file).read_to_end(&mut bytes))
        .map_err(|error| io::Error::other(format!("{name}: {error}")))?;
    let header = 4 + 4 * usize::from(axes);
    if bytes.len() < header || !bytes.starts_with(&[0, 0, 8, axes]) {
        return Err(io::Error::other(format!(
            "{name}: not the expected IDX header"
        )));
    }
    Ok(bytes.split_off(header))
}
