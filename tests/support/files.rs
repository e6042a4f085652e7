//! Safetensors files, made and read without the library.
#![allow(dead_code, reason = "each test binary uses a part of this module")]

use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq)]
pub struct Stored {
    pub dtype: String,
    pub shape: Vec<usize>,
    pub bytes: Vec<u8>,
}

pub fn stored<const N: usize>(
    dtype: &str,
    shape: &[usize],
    numbers: impl IntoIterator<Item = [u8; N]>,
) -> Stored {
    Stored {
        dtype: dtype.into(),
        shape: shape.into(),
        bytes: numbers.into_iter().flatten().collect(),
    }
}

pub fn empty_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join("parameter_files")
        .join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// The tensors and the metadata.
pub fn read(path: impl AsRef<Path>) -> (BTreeMap<String, Stored>, Option<Value>) {
    let bytes = fs::read(path).unwrap();
    let (length, rest) = bytes.split_first_chunk().unwrap();
    let (header, data) = rest.split_at(u64::from_le_bytes(*length) as usize);
    let mut header: BTreeMap<String, Value> = serde_json::from_slice(header).unwrap();
    let metadata = header.remove("__metadata__");
    let tensor = |(name, info): (String, Value)| {
        let [shape, offsets]: [Vec<usize>; 2] =
            ["shape", "data_offsets"].map(|key| serde_json::from_value(info[key].clone()).unwrap());
        let (dtype, bytes) = (
            info["dtype"].as_str().unwrap().into(),
            data[offsets[0]..offsets[1]].into(),
        );
        (
            name,
            Stored {
                dtype,
                shape,
                bytes,
            },
        )
    };
    (header.into_iter().map(tensor).collect(), metadata)
}

pub fn write(
    path: &Path,
    tensors: impl IntoIterator<Item = (impl Into<String>, Stored)>,
    metadata: Option<Value>,
) {
    let mut header =
        BTreeMap::from_iter(metadata.map(|metadata| ("__metadata__".to_owned(), metadata)));
    let mut data = Vec::new();
    for (
        name,
        Stored {
            dtype,
            shape,
            bytes,
        },
    ) in tensors
    {
        let offsets = [data.len(), data.len() + bytes.len()];
        header.insert(
            name.into(),
            json!({ "dtype": dtype, "shape": shape, "data_offsets": offsets }),
        );
        data.extend(bytes);
    }
    let header = serde_json::to_vec(&header).unwrap();
    fs::write(
        path,
        [&(header.len() as u64).to_le_bytes(), &header[..], &data].concat(),
    )
    .unwrap();
}
