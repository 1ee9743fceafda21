package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
)

const maxSettingFile = 64 << 10

// settingOrFile returns a setting that may be given directly or as the path of a file, but not both ways.
// variable is the file's, such as LATCH_SECRET_FILE, and direct names the other ways for an error.
func settingOrFile(value, direct, path, variable string) (string, error) {
	if path == "" {
		return value, nil
	}
	if value != "" {
		return "", fmt.Errorf("both %s and %s are set: unset one", variable, direct)
	}
	value, err := readSetting(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		// The path is left out, since someone may have put the secret itself in its place.
		err = fmt.Errorf("cannot read the file that it names: %w", failure.Err)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", variable, err)
	}
	return value, nil
}

type alertURLFileFlag struct {
	AlertURLFile string `name:"alert-url-file" placeholder:"FILE" help:"A file whose one line is --alert-url. Setting both is an error."`
}

func (f alertURLFileFlag) alertURL(direct string) (string, error) {
	return settingOrFile(direct, "--alert-url (or LATCH_ALERT_URL)", f.AlertURLFile, "LATCH_ALERT_URL_FILE")
}

// readSetting returns a file's one line, without the line ending and byte-order mark that an editor may have added.
func readSetting(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxSettingFile+1))
	if err != nil {
		return "", err
	}
	line := strings.TrimRight(strings.TrimPrefix(string(content), "\uFEFF"), "\r\n")
	switch {
	case len(content) > maxSettingFile:
		return "", fmt.Errorf("the file is over %d KiB", maxSettingFile>>10)
	case strings.TrimSpace(line) == "":
		return "", errors.New("the file is empty")
	case strings.ContainsAny(line, "\r\n\x00"):
		// Two secrets on two lines would otherwise be taken for one that is neither.
		return "", errors.New("the file must hold one line of text")
	}
	return line, nil
}
