//! Serves the page's embedded files through `ServeDir`, which negotiates encodings, validators and ranges.

use std::future::{Ready, ready};
use std::io::{self, Cursor, SeekFrom};
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::{Duration, SystemTime};

use axum::Router;
use axum::http::{HeaderValue, StatusCode, Uri, header};
use axum::middleware::map_response;
use axum::response::Response;
use axum::routing::get_service;
use tokio::io::{AsyncRead, AsyncSeek, ReadBuf};
use tower_http::services::fs::{Backend, File, Metadata, ServeDir};

/// Every path with this prefix contains a hash of its content.
const HASHED_PATH_PREFIX: &str = "/assets/";
const IMMUTABLE_CACHE_CONTROL: &str = "public, max-age=31536000, immutable";
const REVALIDATE_CACHE_CONTROL: &str = "no-cache";

#[derive(Clone, Copy)]
pub(super) struct Assets {
    /// The build time since the Unix epoch, from which `ServeDir` derives `ETag` and `Last-Modified`.
    pub built_at: Duration,
    /// Relative paths and contents. `PATH.br` and `PATH.gz` are the precompressed variants of `PATH`.
    pub files: &'static [(&'static str, &'static [u8])],
}

/// Adds one route per file, so that any other path gets the application's own 404.
pub(super) fn router<S: Clone + Send + Sync + 'static>(assets: Assets) -> Router<S> {
    let service = ServeDir::with_backend("", assets).precompressed_br().precompressed_gzip();
    let route = get_service(service).layer(map_response(add_cache_headers));
    let paths =
        assets.files.iter().map(|(path, _)| path).filter(|path| !path.ends_with(".br") && !path.ends_with(".gz"));
    paths.fold(Router::new(), |router, path| router.route(&format!("/{path}"), route.clone()))
}

async fn add_cache_headers(uri: Uri, mut response: Response) -> Response {
    if response.status().is_success() || response.status() == StatusCode::NOT_MODIFIED {
        let is_hashed = uri.path().starts_with(HASHED_PATH_PREFIX);
        let cache_control = if is_hashed { IMMUTABLE_CACHE_CONTROL } else { REVALIDATE_CACHE_CONTROL };
        response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static(cache_control));
        // `ServeDir` omits this from a 304.
        response.headers_mut().insert(header::VARY, HeaderValue::from_static("accept-encoding"));
    }
    response
}

impl Backend for Assets {
    type File = AssetFile;
    type Metadata = AssetFile;
    type OpenFuture = Ready<io::Result<AssetFile>>;
    type MetadataFuture = Self::OpenFuture;

    fn open(&self, path: PathBuf) -> Self::OpenFuture {
        // `ServeDir` resolves every request path against `.`.
        let file = self.files.iter().find(|(name, _)| path.strip_prefix(".") == Ok(Path::new(name)));
        let modified = SystemTime::UNIX_EPOCH + self.built_at;
        let file = file.map(|&(_, bytes)| AssetFile { content: Cursor::new(bytes), modified });
        ready(file.ok_or_else(|| io::ErrorKind::NotFound.into()))
    }

    fn metadata(&self, path: PathBuf) -> Self::MetadataFuture {
        self.open(path)
    }
}

#[derive(Clone)]
pub(super) struct AssetFile {
    content: Cursor<&'static [u8]>,
    modified: SystemTime,
}

impl File for AssetFile {
    type Metadata = Self;
    type MetadataFuture<'a> = Ready<io::Result<Self>>;

    fn metadata(&self) -> Self::MetadataFuture<'_> {
        ready(Ok(self.clone()))
    }
}

impl Metadata for AssetFile {
    fn is_dir(&self) -> bool {
        false
    }

    fn modified(&self) -> io::Result<SystemTime> {
        Ok(self.modified)
    }

    fn len(&self) -> u64 {
        self.content.get_ref().len() as u64
    }
}

impl AsyncRead for AssetFile {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        Pin::new(&mut self.content).poll_read(context, buffer)
    }
}

impl AsyncSeek for AssetFile {
    fn start_seek(mut self: Pin<&mut Self>, position: SeekFrom) -> io::Result<()> {
        Pin::new(&mut self.content).start_seek(position)
    }

    fn poll_complete(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<u64>> {
        Pin::new(&mut self.content).poll_complete(context)
    }
}
