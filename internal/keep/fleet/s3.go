package fleet

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

const (
	defaultEndpoint = "https://s3.amazonaws.com"
	// requestTries is how often a request is sent before its failure counts.
	requestTries = 5
	// transferLimit ends a transfer that has stalled.
	transferLimit = 30 * time.Minute
)

// bucket is the [Storage] under a prefix of an S3 bucket.
type bucket struct {
	client *minio.Client
	// prefix is "" or ends with a slash.
	name, prefix string
	anonymous    bool
}

func openBucket(location, endpoint string) (Storage, error) {
	name, prefix, _ := strings.Cut(location, "/")
	if err := s3utils.CheckValidBucketName(name); err != nil {
		return nil, usage("s3://%s: %w", location, err)
	}
	endpoint = cmp.Or(endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), defaultEndpoint)
	server, err := url.Parse(endpoint)
	if err != nil || server.Scheme != "http" && server.Scheme != "https" || server.Host == "" || server.User != nil || strings.Trim(server.Path, "/") != "" {
		return nil, usage("the endpoint must have the form https://HOST[:PORT] or http://HOST[:PORT]")
	}
	keys, anonymous, err := findCredentials()
	if err != nil {
		return nil, err
	}
	client, err := minio.New(server.Host, &minio.Options{
		Creds:      keys,
		Secure:     server.Scheme == "https",
		Region:     cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
		MaxRetries: requestTries,
	})
	if err != nil {
		return nil, usage("the endpoint %s: %w", endpoint, err)
	}
	if prefix = path.Clean("/" + prefix)[1:]; prefix != "" {
		prefix += "/"
	}
	return &bucket{client, name, prefix, anonymous}, nil
}

func (b *bucket) String() string { return "s3://" + path.Join(b.name, b.prefix) }

func (b *bucket) Get(ctx context.Context, name string) ([]byte, Version, error) {
	ctx, cancel := context.WithTimeout(ctx, transferLimit)
	defer cancel()
	body, info, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, b.prefix+name, minio.GetObjectOptions{})
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return nil, Absent, ErrNotFound
	} else if err != nil {
		return nil, Absent, b.explain("reading", name, err)
	}
	data, err := io.ReadAll(io.LimitReader(body, maxObjectBytes+1))
	if err = errors.Join(err, body.Close()); len(data) > maxObjectBytes {
		err = errTooLarge
	}
	if err != nil {
		return nil, Absent, b.explain("reading", name, err)
	}
	return data, Version(info.ETag), nil
}

func (b *bucket) Put(ctx context.Context, name string, data []byte, expected Version) error {
	ctx, cancel := context.WithTimeout(ctx, transferLimit)
	defer cancel()
	// minio-go drops the condition from a multipart upload.
	options := minio.PutObjectOptions{DisableMultipart: true, SendContentMd5: true, ContentType: "text/plain; charset=utf-8"}
	if strings.HasSuffix(name, segmentSuffix) {
		options.ContentType = "application/zstd"
	}
	if expected == Absent {
		options.SetMatchETagExcept("*")
	} else {
		options.SetMatchETag(string(expected))
	}
	_, err := b.client.PutObject(ctx, b.name, b.prefix+name, bytes.NewReader(data), int64(len(data)), options)
	switch response := minio.ToErrorResponse(err); {
	case err == nil:
		return nil
	// S3 answers 409 while another write is under way, and 404 to If-Match if the object has gone.
	case response.StatusCode == http.StatusPreconditionFailed, response.Code == "ConditionalRequestConflict", response.Code == minio.NoSuchKey:
		return ErrConflict
	}
	return b.explain("writing", name, err)
}

func (b *bucket) List(ctx context.Context, folder, after string) iter.Seq2[string, error] {
	options := minio.ListObjectsOptions{Prefix: b.prefix + folder, Recursive: true}
	if after != "" {
		options.StartAfter = b.prefix + after
	}
	return func(yield func(string, error) bool) {
		for object := range b.client.ListObjectsIter(ctx, b.name, options) {
			if object.Err != nil {
				yield("", b.explain("listing", folder, object.Err))
				return
			}
			// Consoles mark a folder with an empty object of its name.
			if name := strings.TrimPrefix(object.Key, b.prefix); name > after && !strings.HasSuffix(name, "/") && !yield(name, nil) {
				return
			}
		}
		// A listing that is cancelled just stops.
		if err := ctx.Err(); err != nil {
			yield("", err)
		}
	}
}

// explain adds to a request's error what it was for, and what to do.
func (b *bucket) explain(doing, name string, err error) error {
	response, hint := minio.ToErrorResponse(err), ""
	_, unreachable := errors.AsType[*url.Error](err)
	switch {
	case errors.Is(err, context.Canceled):
	case response.Code == minio.NoSuchBucket:
		hint = "\nCreate the bucket first, or check --endpoint and AWS_ENDPOINT_URL"
	case response.StatusCode == http.StatusForbidden && b.anonymous:
		hint = "\nNo credentials were found: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE"
	case response.StatusCode == http.StatusForbidden:
		hint = "\nCheck the credentials and AWS_REGION. They need s3:ListBucket and s3:GetObject, and to push, s3:PutObject"
	case response.StatusCode == http.StatusNotImplemented:
		hint = "\nThe server must support conditional writes (If-None-Match and If-Match)"
	case unreachable:
		hint = "\nCheck the network, and --endpoint or AWS_ENDPOINT_URL"
	}
	return fmt.Errorf("%s %s/%s at %s: %w%s", doing, b, name, b.client.EndpointURL().Host, err, hint)
}
