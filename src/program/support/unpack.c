/*
 * Unpacking, by libarchive and, since that does not verify gzip's checksum, by zlib.
 *
 * Everything is unpacked before any of it is used, so a damaged archive gives no files. A member's
 * name is only a label: nothing is written under it.
 */
#include "program/support/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "program/support/terminal.h"

#define BLOCK_BYTES 32768
#define GZIP_WINDOW (16 + MAX_WBITS)
#define TAR_MAGIC_OFFSET 257
#define EMPTY_ZIP_MAGIC "PK\5\6"
#define MOST_MEMBERS 1000
#define NO_MEMBERS "the archive holds no file"

/* Enough for a.tar.gz that holds b.csv.gz. */
#define MOST_LAYERS 3

/* What one gzip stream or one archive holds. */
typedef struct DgLayer
{
	struct DgLayer *next;
	DgSpool spool;
} DgLayer;

typedef struct Unpacking
{
	DgUnpacked result;
	size_t limit;
	size_t produced[MOST_LAYERS]; /* each depth has the whole limit, as a tar repeats its files */
	size_t kept;
	int members;
} Unpacking;

static void unpack(Unpacking *unpacking, DgNamedFile file, int depth);

/* Keeps the first failure. Returns false. */
static bool __attribute__((format(printf, 3, 4)))
fail(Unpacking *unpacking, DgUnpackFailure failure, const char *format, ...)
{
	DgBytes message = {0};
	va_list arguments;

	if (unpacking->result.failure != DG_UNPACKED)
		return false;
	va_start(arguments, format);
	dg_bytes_vprintf(&message, format, arguments);
	va_end(arguments);
	while (message.length > 0 && message.data[message.length - 1] == '\n')
		message.data[--message.length] = '\0';
	unpacking->result.failure = failure;
	unpacking->result.error = dg_escaped(message.data);
	dg_bytes_free(&message);
	return false;
}

static bool
count_bytes(Unpacking *unpacking, size_t *total, size_t length)
{
	*total += length;
	return *total <= unpacking->limit ||
		   fail(unpacking, DG_UNPACKS_TOO_LARGE, "the file is larger than %zu MB when unpacked",
				unpacking->limit >> 20);
}

static bool
fail_for_room(Unpacking *unpacking)
{
	return fail(unpacking, DG_NO_ROOM, "cannot unpack the file in %s: %s", dg_temporary_folder(),
				strerror(errno));
}

static DgSpool *
new_layer(Unpacking *unpacking)
{
	DgLayer *layer = dg_allocated(calloc(1, sizeof(*layer)));

	layer->next = unpacking->result.layers;
	unpacking->result.layers = layer;
	return &layer->spool;
}

static bool
produce(Unpacking *unpacking, int depth, DgSpool *spool, const char *bytes, size_t length)
{
	return count_bytes(unpacking, &unpacking->produced[depth], length) &&
		   (dg_spool_append(spool, bytes, length) || fail_for_room(unpacking));
}

static void
add_file(DgUnpacked *list, DgNamedFile file)
{
	list->files = dg_allocated(realloc(list->files, (list->count + 1) * sizeof(file)));
	list->files[list->count++] = file;
}

static void
keep(Unpacking *unpacking, DgNamedFile file)
{
	file.name = file.name != NULL ? dg_sprintf("%s", file.name) : NULL;
	add_file(&unpacking->result, file);
	count_bytes(unpacking, &unpacking->kept, file.length);
}

static bool
has_magic(DgNamedFile file, size_t offset, const char *magic, size_t length)
{
	return file.length >= offset + length && memcmp(file.bytes + offset, magic, length) == 0;
}

bool
dg_is_gzip(DgNamedFile file)
{
	return has_magic(file, 0, "\x1f\x8b", 2);
}

/* A zip, or a tar of POSIX's or GNU's kind. */
static bool
is_archive(DgNamedFile file)
{
	return has_magic(file, 0, "PK\3\4", 4) ||
		   has_magic(file, TAR_MAGIC_OFFSET, "ustar", sizeof("ustar")) ||
		   has_magic(file, TAR_MAGIC_OFFSET, "ustar  ", sizeof("ustar  "));
}

/* Replaces the file's bytes. Streams that follow one another are one file, as for gunzip. */
static bool
gunzip(Unpacking *unpacking, DgNamedFile *file, int depth)
{
	z_stream stream = {.next_in = (Bytef *) file->bytes, .avail_in = file->length};
	DgSpool *spool = new_layer(unpacking);
	char block[BLOCK_BYTES];
	int status = inflateInit2(&stream, GZIP_WINDOW);

	while (status == Z_OK)
	{
		stream.next_out = (Bytef *) block;
		stream.avail_out = sizeof(block);
		status = inflate(&stream, Z_NO_FLUSH);
		if (!produce(unpacking, depth, spool, block, sizeof(block) - stream.avail_out))
			break;
		if (status == Z_STREAM_END &&
			dg_is_gzip((DgNamedFile){NULL, (const char *) stream.next_in, stream.avail_in}))
			status = inflateReset(&stream);
	}
	if (status != Z_STREAM_END)
		fail(unpacking, DG_DAMAGED, "the gzip file is damaged: %s",
			 stream.msg != NULL ? stream.msg : "it ends too soon");
	inflateEnd(&stream);
	if (unpacking->result.failure != DG_UNPACKED)
		return false;
	file->length = spool->length;
	file->bytes = dg_spool_contents(spool);
	return file->bytes != NULL || fail_for_room(unpacking);
}

void
dg_drop_gzip_suffix(char *name)
{
	char *suffix = name != NULL ? strrchr(name, '.') : NULL;

	if (suffix != NULL && (strcasecmp(suffix, ".gz") == 0 || strcasecmp(suffix, ".gzip") == 0))
		*suffix = '\0';
}

static void
unpack_gzip(Unpacking *unpacking, DgNamedFile file, int depth)
{
	file.name = file.name != NULL ? dg_sprintf("%s", file.name) : NULL;
	dg_drop_gzip_suffix(file.name);
	if (gunzip(unpacking, &file, depth))
		unpack(unpacking, file, depth + 1);
	free(file.name);
}

/* What macOS adds to an archive of its own accord. */
static bool
is_finder_file(const char *path)
{
	const char *name = strrchr(path, '/') != NULL ? strrchr(path, '/') + 1 : path;

	return strncmp(name, "._", 2) == 0 || strcmp(name, ".DS_Store") == 0;
}

/* An xlsx file is a zip, and so is one of OpenDocument. The database names it in its refusal. */
static bool
marks_office_document(const char *path)
{
	return strcmp(path, "[Content_Types].xml") == 0 || strcmp(path, "mimetype") == 0;
}

static bool
fail_as_damaged(Unpacking *unpacking, struct archive *archive)
{
	const char *cause = archive_error_string(archive);

	return fail(unpacking, DG_DAMAGED, "the archive is damaged: %s",
				cause != NULL ? cause : "it ends too soon");
}

/* Appends the entry's bytes to the spool, and the file, still without them, to the list. */
static bool
read_member(Unpacking *unpacking, struct archive *archive, DgNamedFile member, int depth,
			DgSpool *spool, DgUnpacked *members)
{
	char block[BLOCK_BYTES];
	la_ssize_t length;

	while ((length = archive_read_data(archive, block, sizeof(block))) > 0 &&
		   produce(unpacking, depth, spool, block, length))
		member.length += length;
	add_file(members, member);
	if (++unpacking->members > MOST_MEMBERS)
		return fail(unpacking, DG_UNPACKS_TOO_LARGE, "the archive holds more than %d files",
					MOST_MEMBERS);
	return length == 0 || fail_as_damaged(unpacking, archive);
}

/* A warning says that a name is in another encoding. */
static bool
can_go_on(int status)
{
	return status == ARCHIVE_OK || status == ARCHIVE_WARN;
}

/* Returns false for a document that only has the form of an archive. */
static bool
read_members(Unpacking *unpacking, DgNamedFile file, int depth, DgSpool *spool, DgUnpacked *members)
{
	struct archive *archive = dg_allocated(archive_read_new());
	struct archive_entry *entry;
	bool is_document = false;
	int status;

	archive_read_support_format_zip_seekable(archive);
	archive_read_support_format_tar(archive);
	status = archive_read_open_memory(archive, file.bytes, file.length);

	while (can_go_on(status) && !is_document &&
		   can_go_on(status = archive_read_next_header(archive, &entry)))
	{
		const char *path =
			archive_entry_pathname(entry) != NULL ? archive_entry_pathname(entry) : "?";
		char *label;
		DgNamedFile member = {0};

		is_document = marks_office_document(path);
		if (is_document || archive_entry_filetype(entry) != AE_IFREG ||
			archive_entry_hardlink(entry) != NULL || is_finder_file(path))
			continue;
		if (archive_entry_is_encrypted(entry))
			fail(unpacking, DG_DAMAGED, "the archive is encrypted");
		label = dg_escaped(path);
		member.name =
			file.name != NULL ? dg_sprintf("%s/%s", file.name, label) : dg_sprintf("%s", label);
		free(label);
		if (!read_member(unpacking, archive, member, depth, spool, members))
			break;
	}
	if (!can_go_on(status) && status != ARCHIVE_EOF)
		fail_as_damaged(unpacking, archive);
	archive_read_free(archive);
	return !is_document;
}

static void
unpack_archive(Unpacking *unpacking, DgNamedFile file, int depth)
{
	/* libarchive gives names in the thread's locale. */
	locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t) 0);
	locale_t before = uselocale(utf8);
	DgSpool *spool = new_layer(unpacking);
	DgUnpacked members = {0};
	bool has_members = read_members(unpacking, file, depth, spool, &members);
	const char *bytes = dg_spool_contents(spool);

	if (bytes == NULL)
		fail_for_room(unpacking);
	else if (!has_members)
		keep(unpacking, file);
	else if (members.count == 0)
		fail(unpacking, DG_DAMAGED, NO_MEMBERS);
	uselocale(before);
	if (utf8 != (locale_t) 0)
		freelocale(utf8);

	unpacking->result.is_archive |= has_members;
	for (int i = 0; bytes != NULL && has_members && i < members.count &&
					unpacking->result.failure == DG_UNPACKED;
		 i++)
	{
		members.files[i].bytes = bytes;
		bytes += members.files[i].length;
		unpack(unpacking, members.files[i], depth + 1);
	}
	dg_unpacked_free(&members);
}

static void
unpack(Unpacking *unpacking, DgNamedFile file, int depth)
{
	if (has_magic(file, 0, EMPTY_ZIP_MAGIC, strlen(EMPTY_ZIP_MAGIC)))
		fail(unpacking, DG_DAMAGED, NO_MEMBERS);
	else if (!dg_is_gzip(file) && !is_archive(file))
		keep(unpacking, file);
	else if (depth == MOST_LAYERS)
		fail(unpacking, DG_DAMAGED, "the file is packed in more than %d layers", MOST_LAYERS);
	else if (dg_is_gzip(file))
		unpack_gzip(unpacking, file, depth);
	else
		unpack_archive(unpacking, file, depth);
}

DgUnpacked
dg_unpack(DgNamedFile file, size_t limit)
{
	Unpacking unpacking = {.limit = limit};

	unpack(&unpacking, file, 0);
	return unpacking.result;
}

DgUnpacked
dg_gunzip(DgNamedFile file, size_t limit)
{
	Unpacking unpacking = {.limit = limit};

	if (gunzip(&unpacking, &file, 0))
		keep(&unpacking, file);
	return unpacking.result;
}

void
dg_unpacked_free(DgUnpacked *unpacked)
{
	for (DgLayer *layer; (layer = unpacked->layers) != NULL; free(layer))
	{
		unpacked->layers = layer->next;
		dg_spool_free(&layer->spool);
	}
	for (int i = 0; i < unpacked->count; i++)
		free(unpacked->files[i].name);
	free(unpacked->files);
	free(unpacked->error);
	*unpacked = (DgUnpacked){0};
}
