# Installation of the program, the libraries, the headers and a pkg-config file; and the checks of
# what is installed, the Python package included.

PREFIX ?= /usr/local
# A relative PREFIX would mean nothing in the pkg-config file, and not every shell expands a ~.
prefix := $(shell realpath -ms -- "$(patsubst ~/%,$(HOME)/%,$(PREFIX))")
BINDIR ?= $(prefix)/bin
LIBDIR ?= $(prefix)/lib
INCLUDEDIR ?= $(prefix)/include

HEADERS := $(wildcard include/*.h)
SHARED_LIBRARY := libconvoy.so.$(VERSION)
bin := "$(DESTDIR)$(BINDIR)"
lib := "$(DESTDIR)$(LIBDIR)"
headers := "$(DESTDIR)$(INCLUDEDIR)"

# Folders are given from ${prefix} where they can be, so that the tree may be moved.
from_prefix = $(subst $(prefix)/,$${prefix}/,$(1))
define PKG_CONFIG_FILE
prefix=$(prefix)
libdir=$(call from_prefix,$(LIBDIR))
includedir=$(call from_prefix,$(INCLUDEDIR))

Name: convoy
Description: Event-based Monte Carlo particle transport
Version: $(VERSION)
Cflags: -I"$${includedir}"
Libs: -L"$${libdir}" -lconvoy
Libs.private: $(strip $(LIBS)) -fopenmp
endef

.PHONY: install uninstall test-install bench-python
install: export CONVOY_PC = $(PKG_CONFIG_FILE)
install: | all
	install -D -m 755 -t $(bin) $(BUILD)/convoy
	install -D -m 644 -t $(headers) $(HEADERS)
	install -D -m 644 -t $(lib) $(BUILD)/libconvoy.a
	install -m 755 $(BUILD)/libconvoy.so $(lib)/$(SHARED_LIBRARY)
	ln -sf $(SHARED_LIBRARY) $(lib)/$(SONAME)
	ln -sf $(SONAME) $(lib)/libconvoy.so
	echo "$$CONVOY_PC" | install -D -m 644 /dev/stdin $(lib)/pkgconfig/convoy.pc

uninstall:
	rm -f $(bin)/convoy $(addprefix $(headers)/,$(notdir $(HEADERS))) $(addprefix $(lib)/,\
		libconvoy.a libconvoy.so $(SONAME) $(SHARED_LIBRARY) pkgconfig/convoy.pc)

test-install: test-environment
	$(PYTEST) test/installation

bench-python:
	$(call install_packages,build test)
	@$(MAKE) all $(VENV)/ready
	CONVOY_BUILD=$(BUILD) PYTHONPATH=python $(VENV)/bin/python bench/python_overhead.py
