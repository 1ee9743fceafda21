package breach

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

const sampledRanges = 64

// corpusFolder is the downloader's layout of one file a range, 00000.txt to FFFFF.txt.
type corpusFolder struct {
	files fs.FS
}

func rangeFileName(prefix uint32) string { return fmt.Sprintf("%05X.txt", prefix) }

func openFolder(files fs.FS) (*corpusFolder, error) {
	folder := &corpusFolder{files: files}
	if err := folder.checkComplete(); err != nil {
		return nil, err
	}
	for sample := range uint32(sampledRanges) {
		prefix := sample * (rangeCount - 1) / (sampledRanges - 1)
		if _, err := folder.read(prefix); err != nil {
			return nil, fmt.Errorf("%s: %w", rangeFileName(prefix), withFix(err))
		}
	}
	return folder, nil
}

// checkComplete lists the folder in batches, which is far quicker than asking after each file.
func (f *corpusFolder) checkComplete() error {
	opened, err := f.files.Open(".")
	if err != nil {
		return withoutPath(err)
	}
	defer opened.Close()
	listing, ok := opened.(fs.ReadDirFile)
	if !ok {
		return errors.New("it cannot be listed")
	}
	present, missing := make([]bool, rangeCount), rangeCount
	for {
		entries, err := listing.ReadDir(4096)
		for _, entry := range entries {
			if prefix, ok := prefixOfFile(entry.Name()); ok && !present[prefix] {
				present[prefix] = true
				missing--
			}
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return withoutPath(err)
		}
	}
	switch missing {
	case 0:
		return nil
	case rangeCount:
		return errors.New("it has none of the range files 00000.txt to FFFFF.txt: name the folder that holds them, or the corpus file itself")
	}
	first := rangeFileName(uint32(slices.Index(present, false)))
	return fmt.Errorf("it is missing %d of %d range files, first %s: let the downloader finish", missing, rangeCount, first)
}

func prefixOfFile(name string) (uint64, bool) {
	digits, isText := strings.CutSuffix(name, ".txt")
	prefix, err := strconv.ParseUint(digits, 16, 32)
	return prefix, isText && err == nil && len(digits) == prefixDigits && digits == strings.ToUpper(digits)
}

func (f *corpusFolder) read(prefix uint32) (hashRange, error) {
	file, err := f.files.Open(rangeFileName(prefix))
	if err != nil {
		return nil, withoutPath(err)
	}
	defer file.Close()
	body := bytes.NewBuffer(make([]byte, 0, 128<<10))
	if _, err := body.ReadFrom(io.LimitReader(file, maxRangeBytes+1)); err != nil {
		return nil, withoutPath(err)
	}
	return parseRange(body.Bytes())
}

func (f *corpusFolder) contains(_ context.Context, hash digest) (bool, error) {
	hashes, err := f.read(hash.prefix())
	if err != nil {
		return false, fmt.Errorf("a range file of the corpus: %w", err)
	}
	return hashes.contains(hash), nil
}

func (f *corpusFolder) Close() error { return nil }
