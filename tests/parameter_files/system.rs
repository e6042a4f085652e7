//! What saving and loading do to the file system and to memory.

use crate::files::empty_folder;
use crate::heap::peak_of;
use differentiate::Tensor;
use differentiate::optim::{Optimizer, Sgd};
use differentiate::parameters::{load, save};
use std::fs;

#[test]
fn saving_replaces_the_file_whole_and_leaves_nothing_behind() {
    let folder = empty_folder("atomic");
    let (path, link) = (folder.join("model"), folder.join("link"));
    save(&1.0, &path).unwrap();
    fs::hard_link(&path, &link).unwrap();
    save(&2.0, &path).unwrap();
    let (mut old, mut new) = (0.0, 0.0);
    load(&mut old, &link).unwrap();
    load(&mut new, &path).unwrap();
    assert_eq!((old, new), (1.0, 2.0));

    fs::create_dir(folder.join("taken")).unwrap();
    save(&3.0, folder.join("taken")).unwrap_err();
    save(&3.0, folder.join("absent/model")).unwrap_err();
    assert_eq!(fs::read_dir(folder).unwrap().count(), 3);
}

#[test]
#[cfg(unix)]
fn saving_keeps_permissions_and_follows_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = empty_folder("links");
    let (latest, path) = (folder.join("latest"), folder.join("runs/model"));
    fs::create_dir(folder.join("runs")).unwrap();
    symlink("runs/best", &latest).unwrap();
    symlink("model", folder.join("runs/best")).unwrap();
    save(&1.0, &latest).unwrap();
    for mode in [0o600, 0o664] {
        fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
        save(&f64::from(mode), &latest).unwrap();
        let mut value = 0.0;
        load(&mut value, &path).unwrap();
        assert_eq!(
            (
                value,
                fs::metadata(&path).unwrap().permissions().mode() & 0o777
            ),
            (f64::from(mode), mode)
        );
    }
    assert!(latest.is_symlink());

    symlink("circle", folder.join("circle")).unwrap();
    save(&1.0, folder.join("circle")).unwrap_err();
}

#[test]
fn saving_makes_no_copy_and_loading_one() {
    const BYTES: usize = 1 << 20;
    let path = empty_folder("memory").join("model");
    let mut model = Tensor::<f32>::ones(&[BYTES / 4]);
    let mut optimizer = Optimizer::new(&model, Sgd::new(0.1));
    assert!(peak_of(|| save(&model, &path).unwrap()) < BYTES / 10);
    assert!(peak_of(|| load(&mut model, &path).unwrap()) < BYTES + BYTES / 10);
    assert!(peak_of(|| optimizer.save(&path).unwrap()) < BYTES / 10);
    assert!(peak_of(|| optimizer.load(&path).unwrap()) < BYTES + BYTES / 10);

    // Integers that are not in the file cost nothing.
    let mut graph = (vec![(0_usize, 1_usize); 10_000], 1.0);
    assert!(peak_of(|| save(&graph, &path).unwrap()) < BYTES / 10);
    assert!(peak_of(|| load(&mut graph, &path).unwrap()) < BYTES / 10);
}
