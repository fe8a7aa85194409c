//! What a path stands for, as far as its spelling tells.

use super::call::file_name;
use crate::table::fits;

const SECRET_FILES: &str = ".env|.env.*|*.env|id_rsa|id_ed25519|id_ecdsa|id_dsa|*.pem|*.key|*.p12|*.pfx|*.jks|\
    *.keystore|credentials|credentials.json|*-credentials.json|secrets.json|secrets.y*|*-key.json|service-account*|\
    kubeconfig|*.tfstate";
const KEY_STORES: &str = "*.ssh|*.ssh/|*.ssh/id_*|*.ssh/*_key|*.aws|*.aws/|*.aws/credentials|*.kube/config|*.gnupg*|\
    *.netrc|*~/.npmrc|*.pypirc|*.pgpass|*.git-credentials|*.docker/config.json|*.config/gcloud*|*/etc/shadow";
const SAMPLES: &str = "*.pub|*.example|*.sample|*.template|*.dist|*public*|*cert.pem|*chain.pem";
const SYSTEM: &str = "/|/etc*|/usr*|/bin*|/sbin*|/lib*|/boot*|/var|/var/|/var/lib*|/var/log*|/sys/*|/proc/sys*|\
    /System*|/Library*|C:*|*authorized_keys";
const DEVICES: &str = "/dev/sd*|/dev/hd*|/dev/vd*|/dev/xvd*|/dev/nvme*|/dev/mmcblk*|/dev/disk*|/dev/rdisk*|\
    /dev/mapper*|/dev/md*|/dev/mem";
const CACHES: &str = "node_modules|target|dist|coverage|__pycache__|.pytest_cache|.mypy_cache|.ruff_cache|.tox|.venv|\
    venv|.next|.nuxt|.turbo|.parcel-cache|.cache|.gradle|.DS_Store|package-lock.json|*.egg-info|*.pyc|*.o|*.class|\
    *.tmp|*.orig|*.swp";
/// Build output at the top of a project. Deeper down, these names are often source.
const OUTPUTS: &str = "build|_build|out|obj|cmake-build-*";

/// Whether `path` is of a class that the command table names with `@`.
pub fn is(class: &str, path: &str) -> bool {
    // `of=/dev/sda`, `file=@.env`
    let path = path.rsplit(['=', '@']).next().unwrap_or(path);
    match class {
        "keystore" => fits(KEY_STORES, path.trim_end_matches('*')) && !fits(SAMPLES, path),
        "secret" => is("keystore", path) || fits(SECRET_FILES, file_name(path)) && !fits(SAMPLES, path),
        "system" => fits(SYSTEM, path.trim_end_matches('*')),
        "device" => fits(DEVICES, path),
        "database" => fits("*.db|*.sqlite|*.sqlite3|*.rdb", path),
        "outside" => fits("/*|~*|$HOME*|${HOME}*|../*", path) && !is("cache", path) && path != "/dev/null",
        "many" => path.contains('*') || path.contains(super::syntax::SUBSTITUTION),
        "output" => {
            let top = path.trim_start_matches("./").split('/').next().unwrap_or(path);
            fits(OUTPUTS, top) && !path.contains("..")
        }
        "cache" => {
            let scratch = ["/tmp/", "$TMPDIR/"].iter().find_map(|directory| path.strip_prefix(directory));
            let named = !path.starts_with(['/', '~', '$']) && path.split('/').any(|part| fits(CACHES, part));
            !path.contains("..") && (named || scratch.is_some_and(|rest| rest.starts_with(char::is_alphanumeric)))
        }
        _ => unreachable!("the command table names an unknown class of path: {class}"),
    }
}
