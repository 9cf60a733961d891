// This needs the same symbols from the linker as an object that was built against caffe2's own header.
namespace caffe2 {
struct WithCastToNewThreadPool {
	explicit WithCastToNewThreadPool(bool);
	~WithCastToNewThreadPool();
	bool state;
};
}

extern "C" int count_with_our_header(void *pool);

extern "C" int count_with_own_declarations(void *pool) {
	struct Derived : caffe2::WithCastToNewThreadPool {
		Derived() : WithCastToNewThreadPool(false) {}
	} asBase;
	caffe2::WithCastToNewThreadPool whole(true);
	return 2 * count_with_our_header(pool);
}
