import torch

from spacy_absa.nn.iog import IOG, Queries


def test_states_are_the_papers_lstms_whatever_the_padding():
    torch.manual_seed(0)
    iog = IOG(
        input_width=5,
        width=3,
        encoder="iog",
        decoder="crf",
        conditioned=False,
        aspect_count=0,
        polarity_count=0,
    )
    vectors = torch.randn(15, 5)
    rows = torch.tensor([[0, 1, 2, 3, 4, 5, -1, -1, -1], list(range(6, 15))])
    none = torch.zeros(2, dtype=torch.long)
    queries = Queries(rows, torch.tensor([2, 0]), torch.tensor([4, 1]), none, none, none)

    def read(name, words):
        return dict(zip(words, iog.runs[name].lstm(vectors[words])[0], strict=True))

    def meet(left, right):
        return torch.stack(
            [
                left[0],
                left[1],
                (left[2] + right[2]) / 2,
                (left[3] + right[3]) / 2,
                right[4],
                right[5],
            ]
        )

    inward = meet(read("inward_forwards", [0, 1, 2, 3]), read("inward_backwards", [5, 4, 3, 2]))
    outward = meet(read("outward_backwards", [3, 2, 1, 0]), read("outward_forwards", [2, 3, 4, 5]))
    forwards = read("global_forwards", [0, 1, 2, 3, 4, 5])
    backwards = read("global_backwards", [5, 4, 3, 2, 1, 0])
    whole = torch.stack([torch.cat([forwards[word], backwards[word]]) for word in range(6)])

    torch.testing.assert_close(
        iog.encode(vectors, queries)[0, :6], torch.cat([inward, outward, whole], 1)
    )
