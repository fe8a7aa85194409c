//! Protected paths and the guard, on real files. The sandbox crate tests the guard against real commands.

use std::fs;
use std::os::unix::fs::symlink;

use files::Root;
use git::{Guard, is_protected};
use tempfile::TempDir;

fn create_root(files: &[(&str, &str)]) -> (TempDir, Root) {
    let directory = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = directory.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    let root = Root::open(&directory, Vec::new()).unwrap();
    (directory, root)
}

#[test]
fn every_path_that_git_would_run_is_protected() {
    let (directory, root) = create_root(&[
        (".git/config", "[core]\n\thooksPath = .husky\n[include]\n\tpath = ../shared.gitconfig\n"),
        (".git/hooks/README", ""),
        ("lib/.git", "gitdir: ../store\n"),
        ("store/HEAD", "ref: refs/heads/main\n"),
    ]);
    symlink("../../scripts/push", directory.path().join(".git/hooks/pre-push")).unwrap();
    symlink(".git/hooks", directory.path().join("alias")).unwrap();
    let protected = ".git .git/config .git/hooks/pre-commit .GIT/Hooks/x .git/modules/a/config new/.git lib/.git \
                     alias/x .husky/pre-commit shared.gitconfig scripts/push store/config store/hooks/x";
    for path in protected.split_whitespace() {
        assert!(is_protected(&root, &root.resolve(path).unwrap()), "{path}");
    }
    for path in [".gitignore", ".github/config", "src/hooks/use.ts", "config", "scripts/build"] {
        assert!(!is_protected(&root, &root.resolve(path).unwrap()), "{path}");
    }
}

#[test]
fn the_guard_keeps_writes_made_through_any_root_of_its_directory() {
    let (directory, root) = create_root(&[(".git/HEAD", "ref: refs/heads/main\n")]);
    let hooks = directory.path().join(".git/hooks");
    let guard = Guard::watch(&root, Vec::new(), Vec::new());

    let other_root = Root::open(&directory, Vec::new()).unwrap();
    other_root.write(&other_root.resolve(".git/hooks/pre-commit").unwrap(), "approved", None).unwrap();
    fs::write(hooks.join("pre-push"), "unapproved").unwrap();

    assert!(guard.check().contains(".git/hooks/pre-push was undone"));
    assert_eq!(fs::read_to_string(hooks.join("pre-commit")).unwrap(), "approved");
    assert!(!hooks.join("pre-push").exists());
}
